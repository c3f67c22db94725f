// Amazons: move an amazon like a chess queen, then shoot an arrow from there the same way.
// Arrows stay where they land, and nothing is captured or jumped. The last player to move wins.
dimensions (10, 10)
players white black
pieces { amazon 'W' 'B'  arrow '*' }
layout {
  "...B..B..."
  ".........."
  ".........."
  "B........B"
  ".........."
  ".........."
  "W........W"
  ".........."
  ".........."
  "...W..W..."
}
symmetries { columns rows diagonal }

main = find own amazon, pickup, slide, putdown, slide, replace by arrow.

slide = any direction, repeat 1 or more times [step, points at empty field].

no moves = lose.

// The fields within one move.
evaluate = count [find own amazon, slide].
