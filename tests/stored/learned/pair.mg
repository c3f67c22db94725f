// The first to have two marks side by side in a row wins.
dimensions (5, 1)
pieces { mark 'X' 'O' }
main = find empty field, replace by own mark, try [test [find own mark, east, step, points at own mark], win].
no moves = draw.
