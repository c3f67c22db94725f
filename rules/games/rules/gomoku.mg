// Gomoku, freestyle: five or more stones in a row win.
dimensions (19, 19)
players black white
pieces { stone 'X' 'O' }
symmetries { columns rows diagonal }

main = find empty field, replace by own stone, try [test five, win].

five = find own stone, along, repeat 4 times another.

along = either north or northeast or east or southeast.
another = step, points at own stone.
gap = step, points at empty field.

no moves = draw.

// Rows with room to grow, counted from each open end.
evaluate =
  count directed [find empty field, any direction, repeat 2 times another, gap] +
  6 * count directed [find empty field, any direction, repeat 3 times another, gap] +
  20 * count directed [find empty field, any direction, repeat 4 times another].
