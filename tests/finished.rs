//! `smidge build old.zip`: finished entries, with the packing of any tool.

use std::io::{Cursor, Write};
use std::path::Path;

use smidge_unpack::Unpacked;
use zip::write::SimpleFileOptions;

use crate::support::{Folder, SMIDGE, ballast, is_packed, light_ballast, run};

const GAME: &str = "let top = 6, total = 0; function addToTotal(step) { return total += step * top } \
    for (const step of [1, 2, 3]) console.log('total', addToTotal(step), 'total', addToTotal(step), '\\xe9</' + 'script>');";

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(data).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn zip_of_page(page: &str) -> Vec<u8> {
    zip_of(&[("index.html", page.as_bytes())])
}

fn unpack(page: &str) -> smidge_source::Result<Unpacked> {
    smidge_unpack::unpack(Path::new("old.zip"), &zip_of_page(page), smidge_js::is_shallow)
}

/// A decoder of no known packer's, which leaves `text` in the variable `t`.
fn reversed(text: &str) -> String {
    let backwards: String = format!("{text:16}").chars().rev().collect();
    format!("p={};for(t='',i=p.length;i--;)t+=p[i];", serde_json::json!(backwards))
}

impl Folder {
    /// Each zip must lose a decoder without a warning, and then log what it logged before.
    #[track_caller]
    fn assert_rebuilt(&self, names: &[String]) {
        let pair = |name: &String| {
            let said = self.smidge(&format!("build {name}.zip --effort fast"), 0).stderr;
            assert!(said.contains(" unpacks to ") && !said.contains("warning"), "{name}: {said}");
            (self.unzip(&format!("{name}.zip")), self.unzip(&format!("{name}-smidge/game.zip")))
        };
        self.assert_same(&names.iter().map(pair).collect::<Vec<_>>());
    }
}

#[test]
fn the_packing_of_roadroller_and_regpack_comes_off() {
    let page = format!("<!doctype html><p>é</p><script>console.log(document.compatMode, 'é');{{{GAME}}}</script>");
    let folder = Folder::of(&[("game.js", GAME), ("page.html", &page)]);
    folder.drive("finished/pack.mjs", &[]);
    let names = ["clean", "dirty", "minified", "write", "jsCrush", "regPack", "twice"].map(String::from);
    for (index, name) in names.iter().enumerate() {
        let code = folder.text(&format!("{name}.packed"));
        let in_file = zip_of(&[("index.html", b"<script src=js/a.js?1></script>"), ("js/a.js", code.as_bytes())]);
        let inline = zip_of_page(&format!("<script>{code}</script>"));
        folder.write(&format!("{name}.zip"), if index % 2 == 0 { inline } else { in_file });
    }
    folder.assert_rebuilt(&names);
    for name in names {
        let files = folder.entries(&format!("{name}-smidge/game.zip"));
        let page = String::from_utf8_lossy(&files["index.html"]);
        assert!(files.len() == 1 && !page.contains("eval") && !page.contains("step"), "{name}: {page}");
    }
}

#[test]
fn the_packing_of_smidge_comes_off() {
    let game = format!("{{{GAME}}}{}", light_ballast());
    let page = "<style>p{color:red}</style><p>Moths<script src=game.js></script>";
    let folder = Folder::of(&[("game.js", &game), ("index.html", page)]);
    let commands = ["build", "pack game.js", "pack game.js --dirty", "pack game.js --packer crush"];
    let names: Vec<String> = (0..commands.len()).map(|index| index.to_string()).collect();
    for (command, name) in commands.iter().zip(&names) {
        folder.smidge(&format!("{command} --effort fast -o {name}.zip"), 0);
        let zip = folder.read(&format!("{name}.zip"));
        assert!(is_packed(&folder.entries(&format!("{name}.zip"))["index.html"]) || command.contains("crush"));
        let unpacked = smidge_unpack::unpack(Path::new("old.zip"), &zip, smidge_js::is_shallow).unwrap();
        let page = String::from_utf8_lossy(&unpacked.files["index.html"]);
        assert!(!is_packed(page.as_bytes()) && !page.contains("eval") && !page.contains("write"), "{command}: {page}");
    }
    folder.assert_rebuilt(&names[..2]);
}

#[test]
fn unpacked_code_sees_the_variables_that_it_saw() {
    let decoding = |code: &str, launch: &str| format!("{}{launch}", reversed(code));
    let scripts = [
        // `eval` keeps `let` to itself and shares `var`; in strict code it keeps both.
        format!("{}</script><script>let a=2;console.log(a,b)", decoding("let a=1;var b=a", "eval(t)")),
        format!("{};console.log(typeof b)", decoding("'use strict';var name=1,b;console.log(name)", "eval(t)")),
        format!("{};console.log(typeof b)", decoding("var b=1;console.log(b)", "Function(t)()")),
        format!("(k=>{{{}}})(1)", decoding("console.log(typeof k)", "(0,eval)(t)")),
        format!("(k=>{{{}}})(1)", decoding("let k=2;console.log(k)", "eval(t),console.log(k)")),
        // What the decoder leaves behind.
        decoding("console.log(i) // the end", "eval(t)"),
        decoding("'use strict';i=5;console.log(i)", "eval(t)"),
        format!("{};console.log(2)", decoding("<b id=q>1</b>", "document.write(t),console.log(q.textContent)")),
        decoding("console.log(this,a.id)", "r={h:'<i id=a>'};")
            + "document.write(r.h);const s=document.createElement('script');s.type='module',s.innerHTML=t,document.head.append(s)",
    ];
    let folder = Folder::of(&[]);
    let names: Vec<String> = (0..scripts.len()).map(|index| index.to_string()).collect();
    for (script, name) in scripts.iter().zip(&names) {
        folder.write(&format!("{name}.zip"), zip_of_page(&format!("<script>{script}</script>")));
    }
    folder.assert_rebuilt(&names);
}

#[test]
fn a_module_that_a_decoder_adds_hears_the_events_that_it_heard() {
    let game = "console.log(document.readyState);for(const target of[document,window])\
        for(const type of['DOMContentLoaded','load'])target.addEventListener(type,()=>console.log(type))";
    let adding = "s=document.createElement('script');s.type='module';s.text=t;document.head.append(s)";
    let folder = Folder::of(&[]);
    let names = ["plain", "packed"].map(String::from);
    for (name, rest) in names.iter().zip([String::new(), ballast()]) {
        let page = format!("<script>{}{adding}</script>", reversed(&format!("{game};{rest}")));
        folder.write(&format!("{name}.zip"), zip_of_page(&page));
    }
    folder.assert_rebuilt(&names);
    assert!(is_packed(&folder.entries("packed-smidge/game.zip")["index.html"]));
}

#[test]
fn the_evaluator_computes_as_node_does() {
    let cases = [
        "[-7%3,7%-3,5.5%2,1/(-4%2)<0,2**31|0,-1>>>0,1<<33,-9>>1,2**53+2|0,1e20|0,~NaN,1/0|0,(-8)**(1/3),1**NaN]",
        "[1+'2',[1,2]+3,'3'*'4',''-1,' 12 '-0,'1x'-0,null+1,undefined+1,true+true,[]+[],[7]*2,-0+'',.1+.2]",
        "['10'<'9','10'<9,NaN>=NaN,null==0,null==undefined,''==0,'1'==true,[1]=='1','a'==='a',[]==[],0===-0]",
        "[0||'a',1&&'',null??0,!'0',!NaN,![],(a=0,a||=2,a&&=3,a??=4),(a='5',a++ + ++a),(a='5',a+=a)]",
        "(a=new Uint8Array([-1,256.9,NaN]),b=new Float32Array(2).fill(.1),a[9]=1,[...a,...b,a[9],a[-1],a[.5],a['0']])",
        "(a=[,1],a[4]=2,[a.map((x,i)=>i),a.length,a.pop(),a.shift(),a.push(3,4),a.join(),Array(2).fill(1)].map(x=>x+''))",
        "['a0b00'.split(0)+'','ab'.split``+'',[...'a\\u{1f600}'].length,'\\ud800a'.charCodeAt(),'a'.charCodeAt(1),'a'[1]]",
        "[/[^a-c]/.exec('abxd')+'',/\\w/.test(undefined),/[\\0-\\x1f]/.exec('a'),String.fromCharCode(65601,66.9)]",
        "(o={a:1,2:3},o[1]=o['2'],{a:b,c}=o,[b,c,o[1],o[NaN],(([x=4,,y],z=5)=>x+y+z)([,0,1]),`${o.a}-${null}`])",
        "(()=>{let s='';for(var k in 'ab')s+=k+1;for(const c of 'xyz'){if(c=='y')continue;s+=c}while(1)break;return s})()",
        "[Math.max(1,NaN),Math.min(0,-1),Math.imul(2**31,3),Math.floor(-.5),Math.log(7),Math.exp(.3),Math.trunc(-1.5)]",
    ];
    let scripts = cases.map(|case| format!("p='sixteen characters';for(r of[p])r={case}+'';document.write(r)"));
    let oracle =
        "for (const script of process.argv.slice(1)) vm.runInNewContext(script, { document: { write: console.log } })";
    let wanted = run(Folder::of(&[]).program("node").args(["--eval", oracle]).args(&scripts), 0).stdout;
    assert_eq!(wanted.lines().count(), scripts.len());
    for (script, wanted) in scripts.iter().zip(wanted.lines()) {
        let unpacked = unpack(&format!("<script>{script}</script>")).unwrap();
        assert_eq!(String::from_utf8_lossy(&unpacked.files["index.html"]), wanted, "{script}");
    }
}

#[test]
fn only_a_decoder_runs_and_what_is_no_decoder_stays() {
    let endless_game = unpack(&format!("<script>{}eval(t)</script>", reversed("for(;;);"))).unwrap();
    assert_eq!(endless_game.files["index.html"].trim_ascii(), b"<script>for(;;);        </script>");

    let long = reversed(&"alert(1);".repeat(100));
    for (script, warning) in [
        ("for(;;);alert(1)".to_owned(), ""),
        ("alert(1);document.write('<p>a long piece of markup')".to_owned(), ""),
        (format!("{}eval(t+prompt())", reversed("alert(1)")), ""),
        (format!("{long}onclick=null;eval(t)"), "stays so, since its decoder uses a global of the browser's"),
        (format!("{long}t=t.toLowerCase();eval(t)"), "calls a function that decoders do not"),
        (long.replace("t+=", "t+=key+") + "eval(t)", "uses `key`"),
    ] {
        let page = format!("<script>{script}</script>");
        let unpacked = unpack(&page).unwrap();
        assert_eq!(String::from_utf8_lossy(&unpacked.files["index.html"]), page);
        let said = unpacked.warnings.concat();
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{script}: {said}");
    }
}

#[test]
fn files_keep_their_places_and_the_original_is_compared_and_never_replaced() {
    let code =
        "document.body.style.background='teal';fetch('level'+1).then(it=>it.text()).then(it=>console.log(it,'é'))";
    let page = format!("<body>Moths<script>{}eval(t)</script>", reversed(code));
    let zip = |level: &[u8]| {
        let settings = b"before = 'echo > ran'";
        let files = [("dist/index.html", page.as_bytes()), ("dist/level1", level), ("dist/smidge.toml", settings)];
        zip_of(&[&files[..], &[("__MACOSX/dist/._index.html", b"litter")]].concat())
    };
    let folder = Folder::of(&[]);
    folder.write("old.zip", zip(b"one"));
    folder.write("other.zip", zip(b"two"));
    let result = folder.smidge("build old.zip --effort fast --json", 0).json();
    assert_eq!(result["originalBytes"], zip(b"one").len());
    let names: Vec<String> = folder.entries("old-smidge/game.zip").into_keys().collect();
    assert_eq!(names, ["index.html", "level1", "smidge.toml"]);
    assert!(folder.smidge("build old.zip -o ./old.zip", 2).stderr.contains("it is an input"));
    assert!(folder.read("old.zip") == zip(b"one") && !folder.path("ran").exists());

    let check = |original: &str, code| {
        let line = format!("check old-smidge/game.zip --against {original} --browser chromium --steps 0 --seconds 1");
        run(folder.offline(SMIDGE).args(line.split(' ')).args(["--timeout", "120"]), code).stdout
    };
    assert!(check("old.zip", 0).contains("behaves as its source does"));
    assert!(check("other.zip", 1).contains("differs from its source"));
}

#[test]
fn a_bad_zip_gets_an_error_and_no_output() {
    let script = |code: &str| zip_of_page(&format!("<script>p='sixteen characters';{code};eval(t)</script>"));
    let nested =
        (0..17).fold("alert(1)".to_owned(), |page, _| format!("{page}</script><script>{}eval(t)", reversed("")));
    for (zip, cause) in [
        (b"<html>".to_vec(), "it is not a zip"),
        (zip_of(&[("a.js", b"")]), "it holds no index.html"),
        (zip_of(&[("index.html", b""), ("art/../../a.png", b"")]), "leads out of the zip's folder"),
        (zip_of(&[("index.html", &vec![0; (64 << 20) + 1])]), "64 MiB"),
        (script("for(t=p;;)t+=t"), "index.html:1:9: this decoder makes a text"),
        (script("for(t=[];;)t.push(new Uint8Array(5e8),p)"), "more than 1,200 MiB"),
        (script("for(t=p;;)p.charCodeAt(3+3+3+3+3+3+3+3+3+3+3+3+3+3+3+3+3+3+3+3)"), "does not come to an end"),
        (zip_of_page(&format!("<script>{nested}</script>")), "more than 16 decoders"),
    ] {
        let folder = Folder::of(&[]);
        folder.write("old.zip", zip);
        let said = folder.smidge("build old.zip", 2).stderr;
        assert!(said.contains(cause) && !folder.path("old-smidge").exists(), "{cause}: {said}");
    }
}

#[test]
fn a_page_with_binary_data_for_its_own_script_is_refused() {
    let data: String = (1..30u8).map(char::from).collect();
    let error = unpack(&format!("<svg onload=fetch(location).then(start)><!--{data}")).err().unwrap();
    assert!(error.message.contains("its page holds binary data"), "{error}");
    assert!(unpack(&format!("<script>alert(`{data}`)</script>")).is_ok());
}
