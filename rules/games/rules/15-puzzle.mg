// The 15-puzzle: slide tiles into the gap until they are in order.
dimensions (4, 4)
players 1
pieces { tile "123456789ABCDEF" }
layout {
  "423E"
  "D7B."
  "1F96"
  "85CA"
}
target {
  ".123"
  "4567"
  "89AB"
  "CDEF"
}
notation "tiles"
knowledge "pdb" "linear-conflict" "manhattan"

main = find any tile, pickup, orthogonal, step, points at empty field, putdown.
