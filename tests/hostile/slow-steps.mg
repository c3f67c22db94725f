// Two runners never stop, and each move follows every long trail for nothing. One random game takes minutes.
dimensions (13, 13)
pieces { runner 'R' 'r'  crumb '*' }
layout { "............." "............." "............." "............." "............." "......r......" "............."
         "......R......" "............." "............." "............." "............." "............." }
main = find own runner, pickup, orthogonal, step, points at empty field, putdown,
  not [repeat 6 times [any direction, step, replace by crumb], points at own runner, points at opponent runner].
