//! The folder of results.

use std::io;
use std::path::Path;

use crate::row::Summary;

impl Summary<'_> {
    /// Writes the report in every form. Each file is replaced whole, so an experiment that is killed leaves none torn.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let write = |name: &str, content: &[u8]| {
            let draft = folder.join(format!(".{name}.part"));
            std::fs::write(&draft, content)?;
            std::fs::rename(draft, folder.join(name))
        };
        let lines: String = self.objects().iter().map(|object| format!("{object}\n")).collect();
        write("scale.json", lines.as_bytes())?;
        write("scale.csv", &self.csv()?)?;
        write("scale.txt", format!("{self}\n").as_bytes())?;
        write("suite.txt", self.suite().as_bytes())?;
        write("speedup.svg", self.speedup_plot()?.as_bytes())?;
        write("overhead.svg", self.overhead_plot()?.as_bytes())?;
        for row in &self.rows {
            let name = format!("timeline {} {}", row.processors, self.setup.label(row.variant));
            write(&format!("{}.svg", name.trim_end().replace(' ', "-")), self.timeline_plot(row)?.as_bytes())?;
        }
        Ok(())
    }

    /// A file of positions, each with the depth that it was given.
    fn suite(&self) -> String {
        let each = self.setup.positions.iter().enumerate().map(|(place, position)| {
            match self.rounds.get(place).map(|round| round.depth) {
                Some(Some(depth)) => format!("{position}  # depth {depth}\n"),
                Some(None) => format!("{position}  # solve\n"),
                None => format!("{position}\n"),
            }
        });
        format!("# Plywood suite, format 1\n{}", each.collect::<String>())
    }
}
