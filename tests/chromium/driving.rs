//! The other tests trust the driver to report what a page does, its errors included.

use crate::browser::Browser;

#[test]
fn the_driver_types_clicks_and_hears_errors() {
    let browser = Browser::start();
    browser.open("data:text/html,<input id=a><p id=b></p><button onclick='b.append(a.value);oops()'>go</button>");
    browser.click("input");
    browser.press("hello");
    assert_eq!(browser.errors(), [""; 0]);
    browser.click("button");
    assert_eq!(browser.wait_for_text("p", "hell"), "hello");
    assert!(browser.errors()[0].contains("oops is not defined"));
    assert!(browser.screenshot().starts_with(b"\x89PNG"));
}
