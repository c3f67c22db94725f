dimensions (5, 2)  pieces { tile "123456789" }
layout { ".5321" "94876" }  target { "12345" "6789." }
main = find any tile, pickup, orthogonal, step, points at empty field, putdown.
