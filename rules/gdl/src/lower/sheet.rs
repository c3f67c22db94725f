//! Lowers a whole rulesheet, and a query about it.

use plywood_diagnostic::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clause::among;
use super::lowerer::{Lowered, Lowerer};
use crate::program::{Definition, Program, Relation};
use crate::syntax::{Condition, Notation, Sentence, Sheet};
use crate::term::Terms;
use crate::vocabulary::Vocabulary;

impl<'a> Lowerer<'a> {
    pub fn read(sheet: &Sheet, terms: &'a mut Terms) -> Lowered<Self> {
        let definitions = [1, 2, 2, 1].map(|arity| Definition { arity, ..Definition::default() }).into();
        let mut lowerer = Self {
            terms,
            program: Program { definitions, ..Program::default() },
            relations: FxHashMap::default(),
            heads: FxHashSet::default(),
            operations: FxHashMap::default(),
            functions: FxHashMap::default(),
            vocabulary: Vocabulary::default(),
            value_of: None,
            stored_condition: None,
            variables: Vec::new(),
            span: Span::default(),
        };
        if sheet.notation == Notation::Epilog {
            lowerer.read_epilog(sheet)?;
        } else {
            lowerer.read_gdl(sheet)?;
        }
        lowerer.program.role = lowerer.keyword("role", 1)?;
        lowerer.program.init = lowerer.keyword("init", 1)?;
        lowerer.program.terminal = lowerer.keyword("terminal", 0)?;
        Ok(lowerer)
    }

    /// Adds a relation whose answers are those of `goal`, and gives the names of its arguments.
    pub fn add_query(&mut self, goal: &Condition) -> Lowered<(Relation, Vec<String>)> {
        self.begin(Span::default());
        let clause = self.clause(goal)?;
        // The variables that a query has values for.
        let offered = among(clause.variables(), &clause.binds());
        let named: Vec<_> = offered.into_iter().filter(|v| self.variables[v.index()].is_some()).collect();
        let head = self.program.add_helper(&named);
        let names = named.iter().filter_map(|variable| self.variables[variable.index()].clone()).collect();
        self.add_rules(&head, vec![clause])?;
        Ok((head.relation, names))
    }

    pub fn finish(mut self) -> Program {
        self.program.analyze();
        self.program
    }

    fn read_gdl(&mut self, sheet: &Sheet) -> Lowered<()> {
        let keywords =
            [("true", Relation::TRUE), ("does", Relation::DOES), ("legal", Relation::LEGAL), ("next", Relation::NEXT)];
        for (keyword, relation) in keywords {
            let name = self.constant(keyword)?;
            self.program.definitions[relation.index()].name = Some(name);
            self.relations.insert((name, self.program[relation].arity), relation);
        }
        for sentence in &sheet.sentences {
            if let Sentence::Rule { head, body } = sentence {
                self.rule(head, body)?;
            }
        }
        self.program.goals = vec![self.keyword("goal", 2)?];
        Ok(())
    }
}
