//! A build does what its source does, whichever rewrites are chosen and however hot the code is.
//!
//! `SMIDGE_LUA_SEEDS=0..5000` tries other generated programs.

use smidge_pico8::lua::tree::StatementKind;
use smidge_pico8::lua::{self, Choices, Optimiser, Rewrite, Rewrite::*};
use smidge_pico8::machine::{self, Ending};
use smidge_pico8::{p8scii, pxa};

use crate::{generator, numbers, python, with_p};

/// How often every statement runs in a frame: only at start-up, very often, and never as far as was seen.
const PROFILES: [Option<u32>; 3] = [Some(0), Some(5000), None];

const NAMING_WORK: usize = 3_000_000;

/// Each rewrite, and code that it alone must shorten. `@0` is a zero that the optimiser cannot know.
#[rustfmt::skip]
const SHORTENED: &[(Rewrite, &[&str])] = &[
    (Folding, &["p(1+2*3,'a'..'b')", "p(flr(@0/2))", "a=@0 a=a+1 p(a)", "if not(@0==1) then p(1) end", "p(max(0,@0))"]),
    (DeadCode, &["function f() p(1) end p(2)", "local a,b=1,2 p(b)", "t={x=1,y=2} p(t.x)", "a=nil p(a) a=1 p(a)"]),
    (DeadCode, &["function f() p(1) return 2 end f() f()", "o={f=function() p(1) return false end} if o.f() then p(2) end"]),
    (ShortPrints, &["print(1,2,3) p(1)", "if @0==0 then print(1) end p(1)"]),
    (Numerals, &["function f(n) p(n+1) end f(3)", "o={f=function(_,n) p(n*2) end} o:f(1.5)", "cls(3) p(1)"]),
    (Merging, &["a=1 b=2 p(a,b)", "local a=1 p(3) local b=2 p(a,b)", "t={} p(1) t.x=1 t.y=2 p(t.x,t.y)"]),
    (Lists, &["p(unpack{1,2,3,4})", "p(unpack{'a,b','c','d',.5,2,3})"]),
    (Branches, &[
        "if @0==0 then a=1 else a=2 end p(a)", "if @0==0 then if @1==0 then p(1) end end",
        "function f(a) if not a then return end p(1) end f(1)", "if not a then a=1 end p(a)",
    ]),
    (Constants, &["local a=1 p(a)", "function f(a,b) p(a,b) end f(1,2) f(1,3)"]),
    (Constants, &["if @0==0 then size=4 end p(size*2,-size)", "t={{size=4},{size=4}} p(t[1].size*2,t[2].size+1)"]),
    (SingleUses, &["function f() v=@0 p(v) end function g() v=@1 p(v) end f() g()"]),
    (SingleUses, &["local a=@0 p(a)", "local a p(1) a=@0 p(a)"]),
    (Tails, &["p(1,2,3,4,5,6,7,8,9,'a','b',1,2,3,4,5)", "function f() return 1,2,3,4,5,6,7,8,9,1,2,3,4,5 end p(f())"]),
    (Records, &["t={a=1,b=2,c=3,d=4,e=5,f=6,g=7,h=8,i=9,j='x',k=1,l=2,m=3,n=4,o=5,q=6} p(t.a,t.j,t.q)"]),
    (Objects, &["o={x=1,y=2} o.x+=o.y p(o.x)", "local o={x=1} o.y=2 p(o.x,o.y)"]),
    (Repeats, &["function f(a) p(a*a+1,a*a+1,a*a+1) end f(2)"]),
    (Methods, &["o={x=1} o.f=function(it) p(it.x) end o:f()"]),
    (Environments, &[
        "function f(o) o.x=o.x+o.y*o.y return o.x end p(f{x=1,y=2})",
        "o={x=1,y=2} function f() o.x=o.x+o.y*o.y+o.x*o.y return o.x end p(f())",
    ]),
    (Outlining, &["a=@0 p(a*a+a*3+a\\7,1) p(a*a+a*3+a\\7,2) p(a*a+a*3+a\\7,3) p(a*a+a*3+a\\7,4)"]),
];

/// Code that a rewrite would change the meaning of, if it were not careful.
#[rustfmt::skip]
const TRAPS: &[&str] = &[
    // Calls and `...` in last place.
    "function f() return 1,2 end local a=f() p(a) p((f())) p(f(),nil) p(#{f(),unread=1}) p(true and f())",
    "function f(...) local a=... return a end p(f()) p(f(1,2)) function g(a,b) return b end p(g(f(1),nil))",
    "function f(a) p(a) return a+1 end p((f(@0+2))*2)",
    "function f() p(1) return 2 end function g() p(3) return 4 end if @0==0 then a=(f())*2 else a=(g())*2 end p(a)",
    "function f() p(1) end local a,b=1,@0==0 and f() p(2)",
    "function f() p(1) end a,b=1,{f()} p(2)",
    // Lua reads a local after the operand to its right.
    "function m() local a=1 local function g() a+=4 return 7 end p(band(a,g())) g() end m()",
    "function m() local a=1 local function g() a+=4 return 7 end p(a*1+g()) g() end m()",
    "function m() local a=1 local function g() a+=4 return 7 end p(a+1+g()+1) g() end m()",
    "function m() local a=1 local function g() a+=4 return 7 end p((a or 0)*g()) g() end m()",
    "function id(v) return v end function m() local a=1 local function g() a+=4 return 7 end p(id(a)+g()) g() end m()",
    "function m() local a=1 local function f() p(0) return a end local function g() a+=4 return 7 end p(f()+g()) g() end m()",
    "function m() local a,b=1,2 local function g() a+=4 return 7 end if @0==0 then p(a+g()) else p(b+g()) end g() end m()",
    "o={x=1} function g() o.x+=4 return 7 end
     function f(t) p(t.a,t.a,t.a,t.a,t.a,t.a,t.a,t.a,t.a,t.a,t.a,t.a,o.x,o.x,o.x+g()) end f{a=1} f{a=2} g()",
    // Branches that become one statement.
    "function f(a,b) if not a then c=false else c=b end p(c) end f(nil,1) f(1,2)",
    "function f() return 1 end function g() end local f,g=f,g
     function m(a,b) if a then if b then c=f() else c=g() end else c=5 end p(c) end m(1,1) m(1) m()",
    "local function f(n) p(n) return n+1 end local function g(n) p(n) end
     function m(a,b) if a then if b then c=f(1) else c=g(1) end else c=({})[1] or 5 end p(c) end m(1,1) m(1) m() f(2) g(3)",
    "o={f=function(_,n) p(n) end} function c() o.f=function(_,n) p(-n) end return @0==0 end
     local o=o if c() then o:f(1) else o:f(2) end c()",
    // Metatables.
    "local c={hp=3} local o=setmetatable({},c) c.__index=c a=o.hp p(a,a)",
    "local m={__add=function() return 1 end} local o=setmetatable({},m) local a=o+o m.__add=function() return 2 end p(a)",
    "local m={__call=function() return 1 end} local o=setmetatable({},m) local a=o() m.__call=function() return 2 end p(a)",
    "c=setmetatable({},{__call=function(_,n) p(n==3) end}) c(3)",
    "o=setmetatable({on=false},{__index={on=true}}) if o.on then p(1) else p(2) end",
    "o=setmetatable({},{__newindex=function(_,k,v) p(k,v) end}) o.b=1 o.a=2 o.unread=3",
    "local n=0 local o=setmetatable({},{__index=function() n+=1 return {x=n} end}) o.t.x=o.t.x+1 p(n)",
    "local m={__eq=function() p(0) end} t={setmetatable({},m),setmetatable({},m)} for v in all(t) do deli(t,1) end p(1)",
    // `_ENV`.
    "setmetatable(_ENV,{__index={speed=1}}) p(speed)",
    "local t={} setmetatable(_ENV,{__newindex=t}) speed=1 p(t.speed)",
    "local t={a=1} setmetatable(_ENV,{__index=t}) if not a then a=2 end t.a=3 p(a)",
    "local t={speed=1} local a=speed setmetatable(_ENV,{__index=t}) p(a,t.speed)",
    "a1,a2=5,6 for i=1,2 do p(_ENV['a'..i]) end",
    "local p=p function f(_ENV) x+=1 p(x,flr(1.5),abs) end f{x=1} f{x=2}",
    "local flip=@0 function f(o) return o.flip+o.flip*o.x+o.x end p(f{flip=2,x=3},f{flip=4,x=5},flip)",
    "function f() flip() p(1) end local flip=@0 f() p(flip,flip)",
    "local p,_ENV=p,{env=5} local _ENV={env=env+1,x=2} p(env,x)",
    // Keys that are computed.
    "function make(v) return {run=v} end function late() return make(function() p(1) end) end
     if @0==1 then undefined(make()) end late().run()",
    "t={} t['a'..'b']=1 for k,v in pairs(t) do p(k,v) end",
    "t={} t['a'..'b']=1 p(t[sub('abc',1,2)])",
    "t={speed=1,hp=2} for k in all(split'speed,hp') do p(t[k]) end p(pack(1,2).n)",
    // Built-ins that are replaced, or have a state.
    "function split() return 1 end function unpack() return 2 end p(#{1,2,3,4,5,6,7,8,9},split(),unpack())",
    "function flr(a) return 9 end function min() return 8 end a=@0+9 if a>5 then a=5 end p(flr(1.5),a,min())",
    "local step=all{1,2,3} step() p(step())",
    "local step=all{1,2,3} local a=step() p(step(),a)",
    "function skip(step) for v in step do return end end local step=all{1,2,3} skip(step) skip(step) p(step())",
    // Jumps and scopes.
    "function f(a) if a then goto out end local b=@0 p(b,b) ::out:: end function g(a) return f(a) end g() g(1)",
    "function f() for i=1,2 do if i==1 then goto on end p(i) ::on:: end end for i=1,2 do f() goto on ::on:: end",
    "local i=0 repeat local j=i i+=1 until j==2 p(i)",
    "fs={} for i=1,2 do local a=i*2 fs[i]=function() return a end end p(fs[1](),fs[2]())",
    "a=1 c=cocreate(function() local b=a yield() p(b) end) coresume(c) a=2 coresume(c)",
    // One function for places that differ in what they call, or in what becomes of a table.
    "a={f=function(n) return n+1 end} b={f=function(n) return n==3 end} local a,b=a,b
     p(a.f(3),a.f(3),a.f(3),a.f(3),1) p(b.f(3),b.f(3),b.f(3),b.f(3),1) p(b.f(3),b.f(3),b.f(3),b.f(3),1)",
    "t={} function f(v) a=1 ?v,t.x,t.y\n b=v*v+v*2+1 c=b p(a,c) ?v,t.x,t.y\n b=v*v+v*2+2 ?v,t.x,t.y\n b=v*v+v*2+3 end f(1) f(2)",
    // Globals that look like temporaries.
    "function f() v=1 g() p(v) end function g() v=2 p(v) end f() g()",
    "function f(n) v=n if n>0 then f(n-1) end p(v) end f(2)",
    "function f() v=@0 return function() return v end end function g() v=5 p(v) end h=f() g() p(h())",
    "function f() v=1 yield() p(v) end function g() v=2 p(v) end c=cocreate(f) coresume(c) g() coresume(c)",
    "function f(a) if a then v=1 end p(v) end f(1) f()",
    "function f() repeat v=@0 until v==0 p(1) end f() f()",
    // Results that look unwanted.
    "function f() return false end if f() then p(1) end p(f()==false,f() or f())",
    "function f() return false end function g() return f() end f() p(g())",
    "function f() return 1 end c=cocreate(f) p(coresume(c)) f()",
    "o=setmetatable({},{__index=function() return false end,__lt=function() return 1 end}) p(o.x,o<o)",
    "function f() return p(1) end f() f()",
    // One number, where `nil` is no error.
    "if @0==1 then size=4 end p(size,size==4,size or 1,max(size,1))",
    "t={{size=4},{}} p(t[2].size,t[1].size*2) t[1].size+=1 p(t[1].size*2)",
    "t={size=4} for k in all{'size'} do t[k]=5 end p(t.size*2)",
    // A table that is seen while it is filled.
    "function f() return t.x end t={} t.x=1 t.y=f() p(t.y,type(t))",
    "t={} t.x=1 t.y=t.x t.x=2 t.z=function() return t end p(t.x,t.y,t.z()==t)",
    "o={} o.hp=3 l={o,o} a={x=0,y=0,f=function(s) return 4 end} b={x=0,y=0,w=1,f=function(s) return s.w*2 end}
     function g() a.w=@0%7+3 a.h=a:f() p(a.x,a.y,a.x+a.w,a.y+a.h) flip()
     b.w=@0%7+3 b.h=b:f() p(b.x,b.y,b.x+b.w,b.y+b.h) l[1].hp-=1 p(b.h,l[2].hp) end g()",
    // An update that stays needs the value that nothing else reads.
    "function g() p(1) return 2 end a=0 function f() a+=g() end f() f()",
    "function g() p(1) return 2 end t={{a=0}} function f() t[1].a+=g() end f() f()",
    "function g() p(1) return 2 end function f(a) a+=g() end f(1) f(2)",
    "function g() p(1) return 2 end function f(a,b) a+=g() p(b) end f(@0,1) f(2,2) f(3,3)",
    // Factors whose product wraps.
    "a=@0+3>>16 p(-a*0x8000)",
    "a=@0+3>>16 p(a*256*256,(a<<8)*60*1000)",
    // Tables that look like constants.
    "function f() local b={3,1,4,1,5,9,2,6} return setmetatable({},{__index=b,__newindex=b}) end
     g={f(),f()} g[1][1]=0 p(g[2][1])",
    "q={} for y=1,2 do for x=1,2 do add(q,{8,9,10,7,6,5}) end end for r in all(q) do p(#r) deli(q,1) end",
    "t={['a b']=1,['c d']=2,['e f']=3,['g h']=4,['i j']=5,['k l']=6,['m n']=7,['o p']=8,['q r']=9,['s t']=10,['u v']=11,
     ['w x']=12,['y z']=13,['z z']=@0} for k,v in pairs(t) do p(v) end",
    "row='#.' o=setmetatable({},{__index=function(_,i) return row[i] end}) p(o[1] or 'edge')",
    // Spelling.
    "function f(a) if a then return 1 end (a or p)(2) end p(f(1)) f()",
    "a=@0 p(a- -1,(-2)^(a+2),2^-a,1 ..a,a.. .5,-(a+1),0x8000,0x.0001*4096,(a+0x8000)/1==0x8000)",
    "p(#'a\\0001\\r',#'\\n\\n\\n\\n]',#'\"\\'\\\\',unpack{'1','-x',' ','a',2,'0x1',3,4,5})",
    "--[[keep: one\nand two]]\n--keep:[[three\np(1)",
];

fn optimiser(code: &[u8], runs: Option<u32>) -> Optimiser {
    let found = Optimiser::new(code, &|_| runs, 100_000).map_err(|error| error.message);
    found
        .and_then(|it| it.ok_or("it cannot be followed".into()))
        .unwrap_or_else(|why| panic!("{why}: {}", p8scii::to_text(code)))
}

fn build(optimiser: &Optimiser, choices: Choices) -> Vec<u8> {
    optimiser.finish(choices).expect("it is within Lua's limits").code
}

fn everything() -> Choices {
    Choices::of(&Rewrite::ALL[..22])
}

/// For each profile, the builds with all rewrites, polished and not, and those with so many random sets of them.
fn builds(code: &[u8], profiles: &[Option<u32>], subsets: usize, seed: u32) -> Vec<Vec<u8>> {
    let (mut below, mut builds) = (numbers(seed), Vec::new());
    for &runs in profiles {
        let optimiser = optimiser(code, runs);
        builds.push(build(&optimiser, everything()));
        // With `Records`, only locals are renamed.
        let polished = optimiser.polished(everything().with(Records, seed.is_multiple_of(4)), NAMING_WORK);
        builds.push(polished.expect("it is within Lua's limits").code);
        for _ in 0..subsets {
            let share = 1 + below(3);
            let rewrites: Vec<Rewrite> = Rewrite::ALL.into_iter().filter(|_| below(4) < share).collect();
            builds.push(build(&optimiser, Choices::of(&rewrites)));
        }
    }
    builds.sort();
    builds.dedup();
    builds
}

fn on_machine(code: &[u8]) -> String {
    match machine::run(code) {
        Err(error) => format!("error: {}", error.message),
        Ok(play) => match play.coroutine_failure.as_ref().unwrap_or(&play.ending) {
            Ending::Failed { message, .. } => format!("error: {message}"),
            _ => p8scii::to_text(&play.printed).replace('\n', " "),
        },
    }
}

fn on_lupaz8(programs: &[&[u8]]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, programs.join(&0)).unwrap();
    let printed = python("run_lua.py", ["--file".as_ref(), file.path().as_os_str()]);
    assert_eq!(printed.lines().count(), programs.len());
    printed.lines().map(str::to_owned).collect()
}

/// Each source prints something, and its builds print the same.
fn assert_agree(cases: &[(Vec<u8>, Vec<Vec<u8>>)], run: impl Fn(&[&[u8]]) -> Vec<String>) {
    let programs = cases.iter().flat_map(|(source, builds)| std::iter::once(source).chain(builds));
    let mut printed = run(&programs.map(Vec::as_slice).collect::<Vec<_>>()).into_iter();
    let mut faults = Vec::new();
    for (source, builds) in cases {
        let (source, expected) = (p8scii::to_text(source), printed.next().unwrap());
        let found: Vec<_> = builds.iter().zip(printed.by_ref()).collect();
        if expected.is_empty() || expected.contains("error: ") {
            faults.push(format!("{source}\n=> {expected}"));
        } else if let Some((build, found)) = found.iter().filter(|it| it.1 != expected).min_by_key(|it| it.0.len()) {
            faults.push(format!("{source}\n=> {expected}\n{}\n=> {found}", p8scii::to_text(build)));
        }
    }
    assert!(faults.is_empty(), "{} faults\n\n{}", faults.len(), faults.join("\n\n"));
}

fn all_on_machine(programs: &[&[u8]]) -> Vec<String> {
    programs.iter().map(|code| on_machine(code)).collect()
}

#[test]
fn each_rewrite_saves_tokens() {
    let mut idle = Vec::new();
    for &(rewrite, cases) in SHORTENED {
        for code in cases {
            let optimiser = optimiser(with_p(code).as_bytes(), Some(0));
            // What is put in the place of a constant or a call is only shorter once the original is gone.
            let others = Choices::of(if rewrite == Constants { &[DeadCode] } else { &[] });
            let tokens = |is_on| lua::count_tokens(&build(&optimiser, others.with(rewrite, is_on))).unwrap();
            idle.extend((tokens(true) >= tokens(false)).then_some((rewrite, code)));
        }
    }
    assert_eq!(idle, []);
}

#[test]
fn functions_are_inlined() {
    for code in ["function f(a) return a*2 end p(f(@0))", "local function f(a) if a then return end p(1) end f(btn(0))"]
    {
        let built = build(&optimiser(with_p(code).as_bytes(), Some(0)), Choices::of(&[Functions, DeadCode]));
        assert_eq!(lua::outline(&built).unwrap().functions.len(), 1, "{code}");
    }
}

#[test]
fn cases_print_what_their_sources_do() {
    let codes = SHORTENED.iter().flat_map(|it| it.1).chain(TRAPS);
    let case = |(code, seed): (&&str, u32)| {
        let source = with_p(code).into_bytes();
        let (mut builds, cold) = (builds(&source, &PROFILES, 4, seed), optimiser(&source, Some(0)));
        builds.extend(Rewrite::ALL[..=Outlining as usize].iter().map(|&it| build(&cold, Choices::of(&[it]))));
        builds.push(build(&cold, Choices::of(&[Outlining, Numerals, Merging, Environments])));
        builds.sort();
        builds.dedup();
        (source, builds)
    };
    assert_agree(&codes.zip(0..).map(case).collect::<Vec<_>>(), all_on_machine);
}

#[test]
fn generated_programs_print_what_their_sources_do() {
    let seeds = std::env::var("SMIDGE_LUA_SEEDS").unwrap_or("0..150".into());
    let (first, end) = seeds.split_once("..").expect("a range, such as 0..5000");
    let case = |seed: u32| {
        let source = with_p(&format!("-- seed {seed}\n{}", generator::program(seed))).into_bytes();
        let builds = builds(&source, &[PROFILES[seed as usize % 4 % 3]], 1, seed);
        (source, builds)
    };
    let cases: Vec<_> = (first.parse().unwrap()..end.parse().unwrap()).map(case).collect();
    assert_agree(&cases, all_on_machine);
    assert_agree(&cases, on_lupaz8);
}

#[test]
fn builds_are_the_same_each_time() {
    for seed in 0..10 {
        let source = with_p(&generator::program(seed)).into_bytes();
        assert_eq!(builds(&source, &[Some(0)], 1, seed), builds(&source, &[Some(0)], 1, seed), "{seed}");
    }
}

/// PICO-8's own loop follows a cart's code in the same scope, which the machine does not copy.
#[test]
fn no_local_comes_into_sight_of_the_main_loop() {
    for code in [
        "o={x=1} do local _ENV=o x+=1 y=x end function _draw() print(o,o.x,o.y) end print(o)",
        "function f(_ENV) x+=1 y=x end o={x=1} f(o) function _draw() print(o,o.x,o.y) end",
        "do local _draw,flip=rnd(),rnd() print(_draw,_draw,flip,flip) end ::a:: function _draw() end",
        "for i=1,2 do print(i) end do local _draw=rnd() print(_draw,_draw) end function _draw() end",
    ] {
        for built in builds(code.as_bytes(), &PROFILES, 8, 0) {
            let chunk = lua::parse(&built).unwrap();
            for statement in &chunk.body {
                let StatementKind::Local(locals, _) = &statement.kind else { continue };
                let is_seen = |&local: &usize| matches!(&*chunk.locals[local], b"_ENV" | b"_draw" | b"flip");
                assert!(!locals.iter().any(is_seen), "{}", p8scii::to_text(&built));
            }
        }
    }
}

#[test]
fn long_code_keeps_to_luas_limits() {
    let repeated = |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<String>();
    let codes = [
        format!("a=@0 p(a{})", "+a".repeat(1000)),
        format!("a=@0 if a==0{} then p(1) end", repeated(300, &|it| format!(" and a~={}", it + 1))),
        format!("t={{{}}} p(#t,t[7000])", repeated(7900, &|it| format!("{it},"))),
        format!("t={{{}}} p(t['k'..@0])", repeated(2600, &|it| format!("k{it}={it},"))),
        format!("function f(a) {} end f(3) f(4)", repeated(250, &|it| format!("if a=={it} then return end p(a) "))),
        format!(
            "function f(a) if a<0 then b=0 {} end p(b) end f(3) f(4)",
            repeated(300, &|it| format!("elseif a=={it} then b={} ", it * 7))
        ),
        format!("function f() {} end f() f()", repeated(300, &|it| format!("do local a=@{it} p(a,a) end "))),
    ];
    let case = |code: &String| {
        let source = with_p(code).into_bytes();
        let built = build(&optimiser(&source, Some(0)), everything());
        (source, vec![built])
    };
    assert_agree(&codes.iter().map(case).collect::<Vec<_>>(), all_on_machine);
}

/// PICO-8's order depends on the keys and on how the table was filled, which the machine would not show.
#[test]
fn a_table_whose_order_may_show_is_made_as_it_was() {
    let built = |code: &str| p8scii::to_text(&build(&optimiser(with_p(code).as_bytes(), Some(0)), everything()));
    let table = "t={speed=1,none=nil} t.range=2 t.depth=3";
    for walk in ["for _,v in pairs(t) do p(v) end", "for _,v in next,t do p(v) end", "local _,v=next(t) p(v)"] {
        let code = built(&format!("{table} {walk}"));
        assert!(["{speed=1,none=nil}", ".range=2", ".depth=3"].iter().all(|part| code.contains(part)), "{code}");
    }
    let copied = built(&format!("{table} u={{}} for k,v in pairs(t) do u[k]=v end p(u.speed,u.range,u.depth)"));
    assert!(!copied.contains("speed"), "{copied}");
}

#[test]
fn hints_preserve_names() {
    for hint in ["--preserve: ship.speed", "--$preserve: *.sp*", "--preserve: ship.*", "--preserve: a ship.speed"] {
        let source = with_p(&format!("{hint}\nship={{speed=@0}} p(ship.speed)"));
        let built = p8scii::to_text(&build(&optimiser(source.as_bytes(), Some(0)), everything()));
        assert!(built.contains(".speed"), "{hint}: {built}");
    }
}

#[test]
fn outlining_keeps_to_the_instructions_that_are_spare() {
    let lines: String = (0..40).map(|number| format!("poke({number},@{number}*a+a*a+a\\3+a%5)\n")).collect();
    let source = format!("a=@99 function _update() for i=1,3 do {lines} end end").into_bytes();
    let play = machine::run(&source).unwrap();
    let optimiser = Optimiser::new(&source, &|at| play.profile.peak(at), play.worst_frame()).unwrap().unwrap();
    let built = machine::run(&build(&optimiser, Choices::of(&[Outlining]).spending(Choices::MOST_GENEROUS))).unwrap();
    assert!(built.worst_frame() * 100 <= play.worst_frame() * 105, "{} {}", built.worst_frame(), play.worst_frame());
}

#[test]
fn polishing_saves_bytes_and_no_tokens() {
    let (mut plain, mut polished) = (0, 0);
    for seed in 0..10 {
        let optimiser = optimiser(with_p(&generator::program(seed)).as_bytes(), Some(0));
        let choices = everything().with(Records, false);
        let codes = [0, 10 * NAMING_WORK].map(|work| optimiser.polished(choices, work).unwrap().code);
        assert_eq!(lua::count_tokens(&codes[0]).unwrap(), lua::count_tokens(&codes[1]).unwrap());
        let [before, after] = codes.map(|code| pxa::compress(&code, 1).unwrap().len());
        (plain, polished) = (plain + before, polished + after);
    }
    assert!(polished * 100 < plain * 99, "{polished} against {plain}");
}

/// Few letters are free here, so a name is soon tried that the analysis keeps, or that another symbol has.
#[test]
fn polishing_takes_no_name_that_is_in_use() {
    let letters = || "entoldrfiacshumxy".chars();
    let each = |part: &dyn Fn(char) -> String| letters().map(part).collect::<String>();
    let codes = [
        format!(
            "box={{{}first=@0+1,second=@0+2}} for k in all(split'{}') do p(box[k]) end p(box.first,box.second,box.first)",
            each(&|it| format!("{it}='{it}',")),
            each(&|it| format!("{it},"))
        ),
        format!("first=@0+1 second=@0+2 p({}first,second,first,second)", each(&|it| format!("{it}{it},{it}==nil,"))),
        format!(
            "{} box=setmetatable({{own=@0}},{{__index=_ENV}}) p({}box.own,box.own)",
            each(&|it| format!("long_{it}='{it}'..@0 ")),
            each(&|it| format!("box.long_{it},"))
        ),
        format!(
            "first=@0+1 {} for k in all(split'e,n,o') do p(_ENV[k]) end p(first)",
            each(&|it| format!("{it}{it}=@0 p({it}{it}) "))
        ),
    ];
    let case = |code: &String| {
        let source = with_p(code).into_bytes();
        let optimiser = optimiser(&source, Some(0));
        let choices = Choices::of(&[NoLayout, Names]);
        (source, (1..12).map(|times| optimiser.polished(choices, times * NAMING_WORK).unwrap().code).collect())
    };
    assert_agree(&codes.iter().map(case).collect::<Vec<_>>(), all_on_machine);
}
