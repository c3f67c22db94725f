//! The bridge script, on a page that stands in for Gamemaster's manager.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::driver::Browser;
use crate::processes::{Process, read_until};
use crate::support::run;

#[test]
#[ignore = "needs Chromium"]
fn a_manager_in_the_browser_plays_a_whole_match_through_local_storage() {
    let mut player = Process::start("player --listen 127.0.0.1:0 --threads 1 --table-size 4MiB --name native", &[]);
    let address = read_until(player.0.stdout.as_mut().unwrap(), "listening on ").replace("listening on ", "");
    let rules = run("convert tic-tac-toe-epilog", &[], "").stdout.replace("\n    ", " ");
    let rules: Vec<_> = rules.lines().filter(|line| !line.is_empty()).collect();
    let page = include_str!("manager.html").replace("PLAYER", &address).replace("RULES", &rules.join(","));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let reply =
                format!("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n{page}", page.len());
            std::thread::spawn(move || stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(reply.as_bytes())));
        }
    });
    let browser = Browser::start();
    browser.open(&url);
    browser.wait_for("#result", "ready ready mark");
    browser.wait_for("#result", "done: x wins");
}
