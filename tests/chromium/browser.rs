//! Headless Chromium, driven over WebDriver. `chromedriver` is looked for on `PATH`, or where
//! `CHROMEDRIVER` says. It finds the browser itself, unless `CHROMIUM` names one.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(30);
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// They keep the browser from reaching for anything but the page.
const FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    // The browser then ends with its driver.
    "--remote-debugging-pipe",
];

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// One browser with one tab and an empty profile. Every method panics if the browser refuses.
pub(crate) struct Browser {
    agent: ureq::Agent,
    session: String,
    _driver: Driver,
}

impl Browser {
    pub(crate) fn start() -> Self {
        Self::start_with(&[])
    }

    pub(crate) fn start_with(flags: &[&str]) -> Self {
        let (driver, port) = start_driver();
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE * 2));
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self { agent: agent.build().into(), session, _driver: driver };

        let sandbox = is_root().then_some("--no-sandbox");
        let mut options =
            json!({ "args": FLAGS.iter().chain(flags).chain(&sandbox).collect::<Vec<_>>() });
        if let Ok(binary) = env::var("CHROMIUM") {
            options["binary"] = binary.into();
        }
        let wanted =
            json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "ALL" } });
        let started = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        let size = json!({ "width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        browser.devtools("Emulation.setDeviceMetricsOverride", size);
        browser
    }

    /// Returns when the page has loaded.
    #[track_caller]
    pub(crate) fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    /// The value of a JavaScript expression. A promise is awaited.
    #[track_caller]
    pub(crate) fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", script(expression))
    }

    /// The first value of the expression that is not `false` or `null`, and is no exception.
    #[track_caller]
    pub(crate) fn wait_for(&self, expression: &str) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.try_post("/execute/sync", script(expression)) {
                Ok(value) if !matches!(value, Value::Null | Value::Bool(false)) => return value,
                last if Instant::now() > deadline => panic!(
                    "waited in vain for `{expression}`: {last:?}\nerrors: {:#?}\npage:\n{}",
                    self.errors(),
                    self.eval("document.body.innerText").as_str().unwrap_or_default(),
                ),
                _ => thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    /// Waits until an element that matches the CSS selector shows this text, and returns all of its own.
    #[track_caller]
    pub(crate) fn wait_for_text(&self, selector: &str, text: &str) -> String {
        let selector = json!(selector);
        let text = json!(text);
        let found = self.wait_for(&format!(
            "[...document.querySelectorAll({selector})].filter(it => it.checkVisibility())\
             .map(it => it.innerText).find(it => it.includes({text}))"
        ));
        found.as_str().unwrap().to_owned()
    }

    /// Waits for the element, and clicks it with the mouse.
    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        let element = self.wait_for(&format!("document.querySelector({})", json!(selector)));
        self.post(&format!("/element/{}/click", element[ELEMENT].as_str().unwrap()), json!({}));
    }

    /// Presses and releases each key in turn. WebDriver has Enter at U+E007, and arrows from U+E012.
    #[track_caller]
    pub(crate) fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|way| json!({ "type": way, "value": key }));
        let strokes: Vec<_> = keys.chars().flat_map(stroke).collect();
        self.post(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
        );
    }

    /// What the console has shown as errors since the last call: exceptions, and loads that failed.
    pub(crate) fn errors(&self) -> Vec<String> {
        let log = self.post("/se/log", json!({ "type": "browser" }));
        let errors = log.as_array().unwrap().iter().filter(|line| line["level"] == "SEVERE");
        errors.map(|line| line["message"].as_str().unwrap().to_owned()).collect()
    }

    /// The page as a PNG file.
    pub(crate) fn screenshot(&self) -> Vec<u8> {
        let shot = self.devtools("Page.captureScreenshot", json!({}));
        BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap()
    }

    /// Runs a command of the DevTools protocol.
    #[track_caller]
    pub(crate) fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    /// Runs any WebDriver command of the session.
    #[track_caller]
    pub(crate) fn post(&self, path: &str, body: Value) -> Value {
        match self.try_post(path, body) {
            Ok(value) => value,
            Err(error) => panic!("WebDriver {path}: {error}"),
        }
    }

    pub(crate) fn try_post(
        &self,
        path: &str,
        body: Value,
    ) -> Result<Value, Box<dyn std::error::Error>> {
        let request = self.agent.post(format!("{}{path}", self.session));
        let mut response = request.content_type("application/json").send(body.to_string())?;
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader())?;
        if response.status().is_success() {
            Ok(answer["value"].take())
        } else {
            Err(answer["value"]["message"].as_str().unwrap_or_default().into())
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
    }
}

fn script(expression: &str) -> Value {
    json!({ "script": format!("return ({expression})"), "args": [] })
}

fn start_driver() -> (Driver, u16) {
    let program = env::var("CHROMEDRIVER").unwrap_or("chromedriver".into());
    let child = Command::new(&program).arg("--port=0").stdout(Stdio::piped()).spawn();
    let mut driver = Driver(child.unwrap_or_else(|error| {
        panic!(
            "cannot run {program}: {error}. Install Chromium and its driver, or set CHROMEDRIVER"
        )
    }));
    let mut lines = BufReader::new(driver.0.stdout.take().unwrap()).lines().map_while(Result::ok);
    let port = lines.find_map(|line| {
        line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
    });
    // A full or closed pipe would stop the driver.
    thread::spawn(move || lines.count());
    (driver, port.expect("chromedriver ended without naming its port"))
}

/// Chromium's sandbox refuses to run as root.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}
