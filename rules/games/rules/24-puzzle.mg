// The 24-puzzle: slide tiles into the gap until they are in order.
dimensions (5, 5)
players 1
pieces { tile "123456789ABCDEFGHIJKLMNO" }
layout {
  "1A673"
  "BC594"
  "GL2EJ"
  "FID8O"
  "KM.HN"
}
target {
  ".1234"
  "56789"
  "ABCDE"
  "FGHIJ"
  "KLMNO"
}
notation "tiles"
knowledge "pdb" "linear-conflict" "manhattan"

main = find any tile, pickup, orthogonal, step, points at empty field, putdown.
