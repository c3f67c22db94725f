// Tic Tac Toe: three in a row wins.
dimensions (3, 3)
players crosses noughts
pieces { mark 'X' 'O' }
symmetries { columns rows diagonal }

main =
  find empty field, replace by own mark,
  try [test line, win] else try [not find empty field, draw].

line = find own mark, any direction, repeat 2 times [step, points at own mark].
