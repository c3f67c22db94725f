//! Boards in plain text.

use plywood_game::{Grid, Picture};

fn draw_grid(grid: &Grid) -> String {
    let label =
        |marks: &[usize]| marks.iter().map(|&mark| grid.marks[mark].label.as_str()).collect::<Vec<_>>().join("+");
    let labels = grid.cells.iter().map(|cell| if cell.marks.is_empty() { ".".to_owned() } else { label(&cell.marks) });
    let cells: Vec<_> = labels.chain(grid.columns.iter().cloned()).collect();
    let widest = |texts: &[String]| texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
    let (width, margin, names) = (widest(&cells), widest(&grid.rows), grid.rows.iter().map(String::as_str).chain([""]));
    let rows = cells.chunks(grid.columns.len()).zip(names).map(|(row, name)| {
        format!(" {name:>margin$} {}", row.iter().map(|cell| format!(" {cell:>width$}")).collect::<String>())
    });
    [grid.title.clone()].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// Each grid under its title, and then the facts that are on none.
pub fn draw_picture(picture: &Picture) -> String {
    let facts = (!picture.facts.is_empty()).then(|| picture.facts.join(" "));
    picture.grids.iter().map(draw_grid).chain(facts).collect::<Vec<_>>().join("\n\n")
}
