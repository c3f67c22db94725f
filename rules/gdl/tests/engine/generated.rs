//! Random rulesheets with recursion, negation, `or`, nested terms and simultaneous moves.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const VARIABLES: [&str; 4] = ["?a", "?b", "?c", "?d"];
const VIEWS: usize = 4;

struct Writer {
    random: SmallRng,
    size: usize,
    roles: usize,
}

impl Writer {
    fn term(&mut self) -> String {
        if self.random.random_ratio(1, 6) {
            return self.random.random_range(0..self.size).to_string();
        }
        (*VARIABLES.choose(&mut self.random).unwrap()).to_owned()
    }

    /// It may use the views below `views`, and moves if `does`.
    fn atom(&mut self, views: usize, does: bool) -> String {
        let (one, other, role) = (self.term(), self.term(), self.random.random_range(0..self.roles));
        match self.random.random_range(0..9) {
            0 | 1 => format!("(true (cell {one} {other}))"),
            2 => format!("(true (flag (on {one})))"),
            3 => format!("(link {one} {other})"),
            4 | 5 if views > 0 => format!("(view{} {one} {other})", self.random.random_range(0..views)),
            6..=8 if does => format!("(does r{role} (put {one} {other}))"),
            _ => format!("(succ {one} {other})"),
        }
    }

    /// Only views below `settled` are negated, so the rules are stratified.
    fn rule(&mut self, head: &str, views: usize, settled: usize, does: bool) -> String {
        let literal = |_| match self.random.random_range(0..10) {
            0 | 1 => format!("(not {})", self.atom(settled, does)),
            2 => format!("(distinct {} {})", self.term(), self.term()),
            3 => format!("(or {} {})", self.atom(views, does), self.atom(views, does)),
            _ => self.atom(views, does),
        };
        let body: Vec<_> = (0..2 + head.len() % 2).map(literal).collect();
        let text = format!("{head} {}", body.join(" "));
        let domains: String =
            VARIABLES.iter().filter(|it| text.contains(*it)).map(|it| format!(" (index {it})")).collect();
        format!("(<= {text}{domains})\n")
    }
}

pub fn rulesheet(seed: u64) -> String {
    let mut random = SmallRng::seed_from_u64(seed);
    let (size, roles) = (random.random_range(2..10), random.random_range(1..4));
    let mut writer = Writer { random, size, roles };
    let mut text =
        "(init (step 0)) (<= (next (step ?n)) (true (step ?m)) (count ?m ?n)) (<= terminal (true (step 6)))\n"
            .to_owned();
    (0..6).for_each(|step| text += &format!("(count {step} {}) ", step + 1));
    for index in 0..size {
        let [one, other, third] = [(); 3].map(|()| writer.random.random_range(0..size));
        text += &format!("(index {index}) (succ {index} {}) (link {one} {other})\n", (index + 1) % size);
        text += &format!("(init (cell {index} {third})) (init (flag (on {one})))\n");
    }
    for view in 0..VIEWS {
        (0..2).for_each(|_| text += &writer.rule(&format!("(view{view} ?a ?b)"), view + 1, view, false));
        if writer.random.random() {
            text += &format!("(<= (view{view} ?a ?c) (view{view} ?a ?b) (true (cell ?b ?c)))\n");
        }
    }
    for role in 0..roles {
        text += &format!("(role r{role}) (<= (legal r{role} wait) (not (true (cell 0 {role}))))\n");
        let heads =
            [format!("(legal r{role} (put ?a ?b))"), format!("(goal r{role} 100)"), format!("(goal r{role} 30)")];
        heads.iter().for_each(|head| text += &writer.rule(head, VIEWS, VIEWS, false));
    }
    for head in ["(next (cell ?a ?b))", "(next (cell ?b ?a) )", "(next (flag (on ?a)))"] {
        text += &writer.rule(head, VIEWS, VIEWS, true);
    }
    text + "(<= (next (cell ?a ?b)) (true (cell ?a ?b)) (does r0 (put ?c ?d)) (or (distinct ?a ?c) (distinct ?b ?d)))"
}
