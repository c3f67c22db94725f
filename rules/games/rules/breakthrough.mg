// Breakthrough: pawns move one field straight or diagonally ahead, and capture diagonally.
// The first to reach the far row wins.
dimensions (8, 8)
players white black
pieces { pawn 'W' 'B' }
layout {
  "BBBBBBBB"
  "BBBBBBBB"
  "........"
  "........"
  "........"
  "........"
  "WWWWWWWW"
  "WWWWWWWW"
}
regions { far_row [a8 to h8] [a1 to h1] }
symmetries { columns }

main =
  find own pawn, pickup, forward,
  either [step, points at empty field]
  or [either rotate 45 or rotate -45, step, not points at own piece],
  putdown,
  try [points at far_row, win].

no moves = lose.

evaluate =
  100 * count own pawn +
  weights own pawn [
     0  0  0  0  0  0  0  0
    60 70 70 70 70 70 70 60
    30 40 40 40 40 40 40 30
    14 20 22 22 22 22 20 14
     6 10 12 12 12 12 10  6
     2  4  6  6  6  6  4  2
     0  1  2  2  2  2  1  0
     5 20 20 10 10 20 20  5
  ].
