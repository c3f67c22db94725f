//! Epilog's built-ins. The answers are those of EpilogJS.

use std::time::Duration;

use plywood_game::{Record, Role};
use plywood_gdl::{Budget, Gdl, NotCompiled, Notation, Rules};

use crate::load;
use crate::prover::{EPILOG_GAME, answers};

const DATA: &str = "n(2) n(10) n(1) init(held(2)) edge(b,z) edge(a,y) edge(a,x) twice(X,Y) :- times(2,X,Y)
    size(nil,0)   size(_!L,N) :- size(L,M) & plus(M,1,N)
    flip(nil,A,A)   flip(X!L,A,R) :- flip(L,X!A,R)
    down(0)   down(N) :- less(0,N) & minus(N,1,M) & down(M)
    factorial(0) := 1   factorial(N) := times(N,factorial(minus(N,1)))
    fibonacci(N) := if(leq(N,1),N,plus(fibonacci(minus(N,1)),fibonacci(minus(N,2))))
    price(X) := special(X)   price(X) := plus(X,1)   price(X) := free   special(2) := 20
    total(X!L) := plus(X,total(L))   total(L) := 0
    side() := 8   width := 9";

fn check(rules: &str, cases: &[(&str, &str)]) {
    let gdl = load(&format!("{EPILOG_GAME} {rules}"));
    for (goal, expected) in cases {
        assert_eq!(answers(&gdl, goal), *expected, "{goal}");
    }
}

#[test]
fn expressions_have_their_values() {
    let cases = [
        ("quotient(plus(1,2,4),2)", "3.5"),
        ("[minus(3),minus(9,1,2),plus(),times()]", "[3,6,0,1]"),
        ("[remainder(-7,3),remainder(7.5,2),floor(quotient(-7,2)),ceil(.2),trunc(2.9)]", "[-1,1.5,-4,1,2]"),
        ("[round(2.5),round(minus(0,2.5)),round(minus(0,0.4)),abs(-3),sign(-3),sign(0)]", "[3,-2,0,3,-1,0]"),
        ("[pow(2,10),pow(2,-1),sqrt(49),hypot(3,4),log2(8),max(1,5,3),min(4,-5)]", "[1024,0.5,7,5,3,5,-5]"),
        ("[plus(0.1,0.2),pow(2,70),quotient(1,10000000)]", "[0.30000000000000004,1.1805916207174113e+21,1e-7]"),
        ("[quotient(1,0),min(),plus(blank,true,3rd),abs(-1.5)]", "[infinity,infinity,4,1]"),
        ("[bitand(12,10),bitior(12,10),bitnot(5),bitlsh(1,64),bitlsh(9,-1)]", "[8,14,-6,18446744073709551616,4]"),
        ("[sum([1,2,6]),mean([1,2,6]),median([6,1,2,3]),range([1,6]),stddev([1,5])]", "[9,3,2.5,5,2]"),
        ("[maximum([1,6]),minimum([1,6]),midrange([1,6]),variance([1,5]),sum([])]", "[6,1,3.5,4,0]"),
        ("[length([]),length(a!b!nil),first([a,b]),last([a,b]),rest([a,b])]", "[0,2,a,b,[b]]"),
        ("append([a],reverse([b,c]),revappend([d,e],[f]))", "[a,c,b,e,d,f]"),
        ("sort([b,10,9,a])", "[10,9,a,b]"),
        ("[stringappend(a,\"B c\",1),stringjoin([a,b]),stringmin(b,a)]", "[\"aB c1\",\"a b\",a]"),
        ("[symbolize(stringappend(\"Row-\",3)),hastype(a),hastype(f(a)),a-b]", "[row3,symbol,funterm,a-b]"),
        ("cell(plus(1,1),b)", "cell(2,b)"),
        ("[if(held(1),a,held(2),b,c),if(~held(2),a,c),if(false,a,true,b)]", "[b,c,b]"),
        ("[if(n(Y),plus(Y,1),0),if(edge(a,Y),Y,0),if(edge(c,Y),Y,0)]", "[3,y,0]"),
        ("[setofall(Y,n(Y)),setofall(Y,edge(Y,_)),countofall(Y,edge(Y,Z))]", "[[2,10,1],[b,a],2]"),
        ("setofall(p(Y,Z),n(Y) & less(Y,5) & edge(a,Z))", "[p(2,y),p(2,x),p(1,y),p(1,x)]"),
        ("[map(abs,[-1,2]),map(factorial,[3]),map(f,[a])]", "[[1,2],[6],[f(a)]]"),
        ("[factorial(5),fibonacci(10),total([1,2,3])]", "[120,55,6]"),
        ("[price(2),price(3),price(a),side(),width]", "[20,4,free,8,width]"),
    ];
    let gdl = load(&format!("{EPILOG_GAME} {DATA}"));
    for (expression, value) in cases {
        let expected = answers(&gdl, &format!("same(X,{value})"));
        assert_eq!(answers(&gdl, &format!("evaluate({expression},X)")), expected, "{expression}");
    }
    for expression in ["plus(a,1)", "first([])", "if(held(1),a)", "special(1)", "special(1,2)", "reverse(a)"] {
        assert_eq!(answers(&gdl, &format!("evaluate({expression},X)")), "", "{expression}");
    }
}

#[test]
fn conditions_have_their_answers() {
    let cases = [
        ("n(X) & leq(X,2) & less(1,X)", "<2>"),
        ("n(X) & symless(X,2) & symleq(10,X)", "<10>"),
        ("n(X) & mutex(1,X,10)", "<2>"),
        ("twice(2,Y) & remainder(Y,3,Z) & length([Y,Z],N)", "<4,1,2>"),
        ("same(f(X,b),f(a,Y))", "<a,b>"),
        ("same(f(X),g(a))", ""),
        ("member(X,[f(a),g(b)]) & distinct(X,f(_))", "<g(b)>"),
        ("member(f(X),[f(a),g(b),f(c)])", "<a><c>"),
        ("n(X) & ~member(X,[1,2])", "<10>"),
        ("member(X,[a,b,c]) & exists(Y,edge(X,Y)) & held(Y)", "<a,2><b,2>"),
        ("countofall(X,n(X) & ~held(X),N)", "<2>"),
        ("setofall(X,n(X) & ~held(X),Y!_)", "<10>"),
        ("map(edge,[a,b],[X,Y])", "<y,z>"),
        ("~held(X) & n(X)", ""),
        ("size([a,b,c],N) & flip([a,b],nil,X!_) & down(5)", "<3,b>"),
    ];
    check(DATA, &cases);
}

#[test]
fn an_expression_that_is_kept_as_data_is_evaluated() {
    let rules = "cost(a,plus(1,half(4))) cost(b,f(abs(-1))) cost(c,7) half(X) := quotient(X,2)";
    check(rules, &[("exists(E,cost(a,E)) & cost(K,E) & evaluate(E,V) & distinct(K,a)", "<b,f(abs(-1)),f(1)><c,7,7>")]);
    check(rules, &[("cost(a,E) & evaluate(times(E,2),V)", "<plus(1,half(4)),6>")]);
}

#[test]
fn a_built_in_that_cannot_be_called_is_an_error_at_its_place() {
    for (text, column, cause) in [
        ("p(X) :- random(X)", 9, "lacks EpilogJS's `random`"),
        ("p(X) :- evaluate(floor(random()),X)", 24, "lacks EpilogJS's `random`"),
        ("p(X) :- evaluate(choose(Y,q(Y)),X)", 18, "lacks EpilogJS's `choose`"),
        ("go :: timestamp(T) ==> at(T)", 7, "clock"),
        ("f(X) := readstring(X)", 9, "`readstring`"),
        ("p(N) :- countofall(X,matches(X,X,_),N)", 22, "`matches`"),
        ("p(X) :- pow(2,X)", 9, "`pow` does not take 2 arguments"),
        ("p(X) :- evaluate(abs(1,2),X)", 18, "`abs` does not take 2 arguments"),
        ("p :- if(a,b,c)", 6, "`if` is an expression"),
        ("q(if(a,1,2)) p(X) :- q(E) & evaluate(E,X)", 3, "kept as data"),
    ] {
        let error = Rules::parse("bad", &format!("{EPILOG_GAME}\n{text}")).err().expect(text).0.remove(0);
        assert!((error.line, error.column) == (2, column) && error.message.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_name_of_the_rules_own_comes_before_a_built_in() {
    let rules = "init(round(1)) last(a,b) reverse(X,Y) :: turned(X,Y)";
    check(rules, &[("round(X) & last(a,Y) & reverse([X,Y],Z!_)", "<1,b,b>")]);
    let gdl = load(&format!("{EPILOG_GAME} goal(r,0) {rules} p :- last(a,b)"));
    assert!(gdl.rules().warnings().iter().any(|it| it.message.contains("their own `last`")));
}

fn compile(gdl: &Gdl) -> Result<Gdl, NotCompiled> {
    gdl.compile(&Budget { time: Duration::MAX, ..Budget::default() })
}

const WALK: &str = "role(r) init(at(0)) init(trail([])) goal(r,N) :- at(X) & evaluate(score(X),N)
    score(X) := if(at(0),0,bonus(X))   score(X) := times(X,10)   bonus(3) := 100
    legal(step(D)) :- member(D,[-1,2,3]) & exists(X,at(X) & evaluate(abs(plus(X,D)),Y) & less(0,Y))
    step(D) :: at(X) & evaluate(remainder(abs(plus(X,D)),5),Y) ==> ~at(X) & at(Y)
    step(D) :: trail(L) & length(L,N) & less(N,3) & symbolize(\"Gone\",S) ==> ~trail(L) & trail(D!L) & mark(S)
    terminal :- trail([_,_,_])";

#[test]
fn compiled_code_and_positions_agree_with_the_prover() {
    let prover = load(WALK);
    let (compiled, game) = (compile(&prover).unwrap(), &**prover.game());
    assert!(compiled.audit(&prover, &[compiled.game().initial().as_state(); 8], 10, 1).unwrap() > 8);
    let end = Record::read(game, None, &["step(2)", "step(2)", "step(-1)"].map(String::from)).unwrap();
    assert_eq!(game.goal(end.state(), Role(0)).unwrap().map(|goal| goal.points()), Some(100));
    let position = load(WALK).game().parse_position("at(3) trail([-1,2,2]) mark(gone)").unwrap();
    assert_eq!(position.as_state().signature(), end.state().signature());
    let refusal = prover.rules().convert(Notation::Epilog, Some(1)).err().unwrap();
    assert!(refusal.0[0].message.contains("`symbolize`"), "{refusal}");
}

#[test]
fn an_aggregate_of_changing_facts_stays_on_the_prover() {
    let rules = "role(r) n(1) n(2) legal(put(X)) :- n(X) & ~on(X)   put(X) :: on(X)";
    for end in ["countofall(X,on(X),1)", "setofall(X,on(X),[2])", "evaluate(if(on(X),X,0),2)"] {
        let outcome = compile(&load(&format!("{rules} terminal :- {end}")));
        assert!(matches!(outcome, Err(NotCompiled::Unsupported(_))), "{end}");
    }
}
