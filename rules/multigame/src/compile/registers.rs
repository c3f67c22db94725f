//! The state of the language's machine in generated code. It lives in values, so backtracking has nothing to undo.

use plywood_game::State;

use super::code::Word;
use super::function::{Bits, Function, Upkeep};
use crate::rules::PieceSet;

/// Some fields, each of which held one of `old` and now holds one of `new`.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub fields: Bits,
    pub is_one_field: bool,
    pub old: PieceSet,
    pub new: PieceSet,
}

/// How a board came from its parent. A test can then do most of its work once, on the parent, for all the children.
#[derive(Clone, Debug, PartialEq)]
pub struct Descent {
    pub parent: Vec<Bits>,
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug)]
pub struct Registers {
    pub signature: Word,
    pub status: Word,
    pub variables: Word,
    pub planes: Vec<Bits>,
    /// A field's number.
    pub finger: Word,
    /// A piece's code.
    pub hand: Word,
    pub marks: Vec<Word>,
    /// What may be under the finger.
    pub under_finger: PieceSet,
    /// What may be in the hand, if it is full.
    pub in_hand: PieceSet,
    /// Kept only in code that goes through a position's children.
    pub descent: Option<Descent>,
}

impl Registers {
    /// A copy that keeps track of how its board comes to differ from this one.
    pub fn child(&self) -> Self {
        Self { descent: Some(Descent { parent: self.planes.clone(), writes: Vec::new() }), ..self.clone() }
    }

    pub fn note(&mut self, write: Write) {
        if let Some(descent) = &mut self.descent {
            descent.writes.push(write);
        }
    }

    /// Every value, in a fixed order.
    pub fn words_mut(&mut self) -> impl Iterator<Item = &mut Word> {
        let scalars = [&mut self.signature, &mut self.status, &mut self.variables, &mut self.finger, &mut self.hand];
        scalars.into_iter().chain(&mut self.marks).chain(self.planes.iter_mut().flatten())
    }

    pub fn words(&self) -> Vec<Word> {
        self.clone().words_mut().map(|word| *word).collect()
    }
}

impl Function<'_, '_> {
    /// The registers at the start of a move in the state at `address`.
    pub fn load_state(&mut self, address: Word) -> Registers {
        let mut registers = self.blank_registers();
        for (index, word) in self.state_words(&mut registers).into_iter().enumerate() {
            *word = self.code.load(address, index);
        }
        self.narrow_planes(registers)
    }

    pub fn store_state(&mut self, address: Word, mut registers: Registers) {
        let unkept = usize::from(self.upkeep < Upkeep::Signature);
        for (index, word) in self.state_words(&mut registers).into_iter().enumerate().skip(unkept) {
            self.code.store(address, index, *word);
        }
    }

    /// Reads back what `code.spill(registers.words())` wrote.
    pub fn load_registers(&mut self, address: Word) -> Registers {
        let mut registers = self.blank_registers();
        for (index, word) in registers.words_mut().enumerate() {
            *word = self.code.load(address, index);
        }
        self.narrow_planes(registers)
    }

    fn state_words<'r>(&self, registers: &'r mut Registers) -> Vec<&'r mut Word> {
        let has_variables = self.layout.first_plane_word > State::HEADER_WORDS;
        let header = [&mut registers.signature, &mut registers.status].into_iter();
        let variables = has_variables.then_some(&mut registers.variables);
        header.chain(variables).chain(registers.planes.iter_mut().flatten()).collect()
    }

    fn blank_registers(&self) -> Registers {
        let origin = Word::Known(self.rules.geometry.origin().0.into());
        Registers {
            signature: Word::ZERO,
            status: Word::ZERO,
            variables: Word::ZERO,
            planes: vec![self.no_fields(); self.layout.planes],
            finger: origin,
            hand: Word::ZERO,
            marks: vec![origin; self.rules.marks],
            under_finger: self.rules.anything(),
            in_hand: self.rules.anything(),
            descent: None,
        }
    }

    fn narrow_planes(&self, mut registers: Registers) -> Registers {
        for plane in &mut registers.planes {
            for (word, board) in plane.iter_mut().zip(self.all_fields()) {
                *word = word.within(board.may_be_set());
            }
        }
        registers
    }
}
