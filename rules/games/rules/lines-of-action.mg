// Lines of Action: a checker moves as many fields as there are checkers on its line. It jumps its own side's and
// captures the opponent's. Join all your checkers into one group to win; if a move joins both sides, the mover wins.
dimensions (8, 8)
players black white
pieces { checker 'B' 'W' }
layout {
  ".BBBBBB."
  "W......W"
  "W......W"
  "W......W"
  "W......W"
  "W......W"
  "W......W"
  ".BBBBBB."
}
symmetries { columns rows diagonal }

draw by repetition 3 times

main =
  find own checker, remember origin, pickup,
  any direction, repeat [step, not points at opponent checker], step, not points at own checker,
  count [way_back] = count [on_the_line] + 1,    // one is in the hand
  try [points at opponent checker, irreversible],
  putdown,
  try [joined, win] else try [as opponent joined, lose].

way_back = rotate 180, repeat 1 or more times [not points at origin, step].
on_the_line = either [] or rotate 180, repeat step, points at any checker.

joined = test [find own checker, count [repeat neighbour] = count own checker].
neighbour = any direction, step, points at own checker.

no moves = lose.

// The checkers that touch each other, less what it takes to make them all touch.
evaluate = count directed [find own checker, neighbour] - 2 * count own checker.
