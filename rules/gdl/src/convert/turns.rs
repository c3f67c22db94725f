//! An Epilog game as plain GDL, in which the roles that are not in control play a move that does nothing.

use plywood_diagnostic::{Problem, Span};
use rustc_hash::FxHashSet;

use super::names::{KEYWORDS, claim};
use crate::builtins::Test;
use crate::lower::Lowerer;
use crate::program::{Claim, Literal, Pattern, Program, Relation};
use crate::syntax::{Condition, Form, Notation, Sentence, Sheet, Tree, read_sheet};
use crate::term::{Term, Terms};

struct Writer {
    program: Program,
    terms: Terms,
    /// The relations that the rules written so far use, with their names.
    used: indexmap::IndexMap<Relation, String>,
    taken: FxHashSet<String>,
    mover: String,
}

pub(super) fn as_gdl(sheet: &Sheet) -> Result<Sheet, Problem> {
    let mut terms = Terms::new(Notation::Epilog);
    let program = Lowerer::read(sheet, &mut terms)?.finish();
    let trees: Vec<_> = sheet.sentences.iter().flat_map(Sentence::trees).collect();
    let names = trees.iter().flat_map(|tree| tree.parts()).map(Tree::name).chain(KEYWORDS);
    let mut taken = names.map(String::from).collect();
    let mover = claim("in_control".into(), Notation::Infix, &mut taken);
    let keywords =
        [(program.role, "role"), (program.init, "init"), (program.terminal, "terminal"), (Relation::NEXT, "next")];
    let used = keywords.into_iter().map(|(relation, name)| (relation, name.to_owned())).collect();
    let mut writer = Writer { program, terms, used, taken, mover };
    let frame = read_sheet(&writer.frame())?.sentences;
    let mut sentences = Vec::new();
    let mut at = 0;
    while let Some((&relation, _)) = writer.used.get_index(at) {
        for rule in writer.program[relation].rules.clone() {
            let mut body = Vec::new();
            for literal in &rule.body {
                body.extend(writer.conditions(literal, rule.span)?);
            }
            sentences.push(Sentence::Rule { head: writer.atom(relation, &rule.head.arguments), body });
        }
        at += 1;
    }
    sentences.extend(frame);
    Ok(Sheet { notation: Notation::Infix, sentences })
}

fn tree(name: &str, arguments: Vec<Tree>) -> Tree {
    let form = if arguments.is_empty() { Form::Constant(name.into()) } else { Form::Compound(name.into(), arguments) };
    Tree { form, span: Span::default() }
}

impl Writer {
    fn fresh(&mut self, word: &str) -> String {
        claim(word.to_owned(), Notation::Infix, &mut self.taken)
    }

    fn name(&mut self, relation: Relation, otherwise: &str) -> String {
        if !self.used.contains_key(&relation) {
            let own = self.program[relation].name.map(|name| self.terms.spelling(name).to_owned());
            let name = match own {
                Some(own) if KEYWORDS.contains(&&own[..]) => self.fresh(&own),
                Some(own) => own,
                None => self.fresh(otherwise),
            };
            self.used.insert(relation, name);
        }
        self.used[&relation].clone()
    }

    /// What Epilog leaves unsaid: who moves, and that the first rule with an answer gives the control and the goals.
    fn frame(&mut self) -> String {
        let (mover, wait, moves) = (self.mover.clone(), self.fresh("wait"), self.name(Relation::LEGAL, "may_play"));
        let mut text = format!("legal(R,M) :- {mover}(R) & {moves}(M)  legal(R,{wait}) :- role(R) & ~{mover}(R)\n");
        let mut earlier = String::new();
        for relation in self.program.controls.clone() {
            let (name, any) = (self.name(relation, "controls"), self.fresh("is_controlled"));
            text += &format!("{mover}(R) :- {name}(R) & role(R){earlier}  {any} :- {name}(R)\n");
            earlier += &format!(" & ~{any}");
        }
        let several = self.fresh("several_roles");
        text += &format!("{mover}(R) :- role(R) & ~{several}  {several} :- role(R) & role(S) & R != S\n");
        let mut earlier = String::new();
        for relation in self.program.goals.clone() {
            let (name, any) = (self.name(relation, "scores"), self.fresh("is_scored"));
            text += &format!("goal(R,N) :- role(R) & {name}(R,N){earlier}  {any}(R) :- {name}(R,N)\n");
            earlier += &format!(" & ~{any}(R)");
        }
        text + &format!("goal(R,0) :- role(R){earlier}")
    }

    fn term(&self, pattern: &Pattern) -> Tree {
        let form = match pattern {
            Pattern::Variable(variable) => Form::Variable(format!("V{}", variable.index())),
            Pattern::Constant(name) => Form::Constant(self.terms.spelling(*name).into()),
            Pattern::Compound(name, parts) => {
                Form::Compound(self.terms.spelling(*name).into(), parts.iter().map(|part| self.term(part)).collect())
            }
        };
        Tree { form, span: Span::default() }
    }

    fn atom(&mut self, relation: Relation, arguments: &[Pattern]) -> Tree {
        let is_agent = |pattern: &&Pattern| **pattern == Pattern::Constant(Term::ANY);
        let name = if relation == Relation::TRUE { "true".to_owned() } else { self.name(relation, "part") };
        tree(&name, arguments.iter().filter(|it| !is_agent(it)).map(|argument| self.term(argument)).collect())
    }

    fn conditions(&mut self, literal: &Literal, span: Span) -> Result<Vec<Condition>, Problem> {
        let arguments = &literal.arguments;
        let differ = |(one, other): (usize, usize)| {
            Condition::Atom(tree("distinct", vec![self.term(&arguments[one]), self.term(&arguments[other])]))
        };
        let not = |condition| vec![Condition::Not(Box::new(condition))];
        Ok(match literal.claim {
            Claim::Holds(Relation::DOES) => {
                let role = Tree { form: Form::Variable("Mover".into()), span };
                let does = tree("does", vec![role.clone(), self.term(&arguments[1])]);
                [does, tree(&self.mover, vec![role])].map(Condition::Atom).into()
            }
            Claim::Holds(relation) => vec![Condition::Atom(self.atom(relation, arguments))],
            Claim::Fails(relation) => not(Condition::Atom(self.atom(relation, arguments))),
            Claim::Same => not(differ((0, 1))),
            Claim::Test(Test::Distinct) => {
                (0..arguments.len()).flat_map(|other| (0..other).map(move |one| (one, other))).map(differ).collect()
            }
            _ => {
                let message = "this rule counts, computes or compares, which only Epilog can do";
                let hint = "write a table of facts in its place, or keep the game as Epilog";
                return Err(Problem::new(span, message, hint));
            }
        })
    }
}
