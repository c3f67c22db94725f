// The 8-puzzle: slide tiles into the gap until they are in order.
dimensions (3, 3)
players 1
pieces { tile "12345678" }
layout {
  "187"
  ".34"
  "652"
}
target {
  ".12"
  "345"
  "678"
}
notation "tiles"
knowledge "pdb" "linear-conflict" "manhattan"

main = find any tile, pickup, orthogonal, step, points at empty field, putdown.
