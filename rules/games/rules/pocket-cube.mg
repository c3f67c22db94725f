// The 2x2x2 Rubik's cube, folded flat:      up
//                                     left front right back
//                                          down
// Only the right, upper and front faces turn, so the corner between the other three stays where it is.
dimensions (8, 6)
players 1
pieces { sticker "WOGRBY" }
layout {
  "##YG####"
  "##BY####"
  "RWRGORWB"
  "OGROBGOB"
  "##YW####"
  "##YW####"
}
target {
  "##WW####"
  "##WW####"
  "OOGGRRBB"
  "OOGGRRBB"
  "##YY####"
  "##YY####"
}
notation "pocket-cube"
knowledge "pdb"

main =
  either [say "R", either right_face or [say "2", repeat 2 times right_face] or [say "'", repeat 3 times right_face]]
  or [say "U", either upper_face or [say "2", repeat 2 times upper_face] or [say "'", repeat 3 times upper_face]]
  or [say "F", either front_face or [say "2", repeat 2 times front_face] or [say "'", repeat 3 times front_face]].

right_face = cycle e3 e4 f4 f3, cycle d1 d3 d5 g4, cycle d2 d4 d6 g3.
upper_face = cycle c5 c6 d6 d5, cycle a4 g4 e4 c4, cycle b4 h4 f4 d4.
front_face = cycle c3 c4 d4 d3, cycle b3 c5 e4 d2, cycle b4 d5 e3 c2.

// A turn moves twelve stickers.
evaluate = (count misplaced piece + 11) / 12.
