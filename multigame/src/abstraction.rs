//! What a puzzle's rules can tell apart, for knowledge that works on a simpler puzzle.
