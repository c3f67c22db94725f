//! As much of WebDriver as the tests need.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::processes::{Process, eventually, read_until};

const QUIET: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

pub struct Browser {
    session: String,
    agent: ureq::Agent,
    _driver: Process,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Process(driver.expect("chromedriver must be on the PATH"));
        let line = read_until(driver.0.stdout.as_mut().unwrap(), "started successfully on port ");
        let port = line.rsplit(' ').next().unwrap().trim_end_matches('.');
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut browser = Self { session: format!("http://127.0.0.1:{port}/session"), agent, _driver: driver };
        // Chromium's sandbox refuses to run as root.
        let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
        let flags: Vec<_> = QUIET.into_iter().chain(is_root.then_some("--no-sandbox")).collect();
        let session =
            browser.post("", json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } }));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        let mut reply = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let value = serde_json::from_str::<Value>(&reply.body_mut().read_to_string().unwrap()).unwrap()["value"].take();
        assert!(reply.status().is_success(), "{path} {body}: {}", value["message"]);
        value
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    /// The value of a JavaScript expression.
    pub fn read(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// Waits until some element that the selector finds has this in its text.
    pub fn wait_for(&self, selector: &str, text: &str) {
        let test = format!(
            "[...document.querySelectorAll({})].some(it => it.textContent.includes({}))",
            json!(selector),
            json!(text)
        );
        eventually(&format!("{selector} has `{text}`"), || self.read(&test) == true);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
    }
}
