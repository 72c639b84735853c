"""The game page as a person uses it, with the same calls in Chromium and in Firefox."""

import json
import time

from tests.browser.firefox import KEYS, PATIENCE_SECONDS

PHONE = {"width": 360, "height": 640}

_IDLE = 'document.body?.getAttribute("aria-busy") === "false"'
# Gives the middle of `it`, if a finger there would reach it, and listens for the click.
_AIM = """{
  const { x, y, width, height } = it.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  window.tapped = false;
  addEventListener("click", () => (window.tapped = true), { once: true, capture: true });
  return it.contains(document.elementFromPoint(...middle)) && middle;
}"""


class Tab:
    """Each input waits until the page has dealt with it."""

    def of(self, selector, expression):
        """The expression's value, where `it` is the element."""
        return self.js(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector):
        return self.of(selector, "it.textContent")

    def figure(self, name):
        return self.text(f"[data-kali={name}]")

    def count(self, selector):
        return self.js(f"document.querySelectorAll({json.dumps(selector)}).length")

    def is_on_screen(self, selector):
        inside = "top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth"
        box = f"(({{top, left, bottom, right}}) => {inside})(it.getBoundingClientRect())"
        return self.of(selector, f"it.checkVisibility({{visibilityProperty: true}}) && {box}")

    def wait_for(self, condition):
        late = f"performance.now() > start + {PATIENCE_SECONDS * 1000}"
        look = f"({condition}) ? done(true) : {late} ? done(false) : setTimeout(look, 20, start)"
        wait = f"new Promise(done => (function look(start) {{ {look} }})(performance.now()))"
        assert self.js(wait), condition

    def settle(self):
        self.wait_for(_IDLE)
        return self

    def go(self, address, settle=True):
        self._go(address)
        if settle:
            self.settle()

    def tap(self, *selectors):
        for selector in selectors:
            box = self.of(selector, _AIM)
            assert box, f"{selector} is covered, or off the screen"
            self._touch(*box)
            self.wait_for(f"window.tapped && {_IDLE}")

    def play(self, *actions):
        for action in actions:
            squares = [f"[data-square={square}]" for square in action.split("-")]
            self.tap(*(["#special"] if action == "special" else squares))

    def press(self, *keys):
        for key in keys:
            self._press(key)
        self.settle()

    def type(self, selector, text):
        self.of(selector, "it.focus()")
        self.press(*text)


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page
        self.settle()

    def js(self, expression):
        return self.page.evaluate(expression)

    def _go(self, address):
        self.page.goto(address)

    def reload(self):
        self.page.reload()
        self.settle()

    def download(self, selector):
        with self.page.expect_download() as found:
            self.tap(selector)
        return found.value.suggested_filename, found.value.path().read_bytes()

    def _touch(self, x, y):
        self.page.touchscreen.tap(x, y)

    def _press(self, key):
        (self.page.keyboard.press if key in KEYS else self.page.keyboard.type)(key)


class FirefoxTab(Tab):
    def __init__(self, firefox, address):
        self.firefox, self.address = firefox, address
        self.user = firefox.call("browser.createUserContext")["userContext"]
        made = firefox.call("browsingContext.create", type="tab", userContext=self.user)
        self.context = made["context"]
        self._call("browsingContext.setViewport", viewport=PHONE)
        if address.startswith("file:"):
            offline = {"networkConditions": {"type": "offline"}, "contexts": [self.context]}
            firefox.call("emulation.setNetworkConditions", **offline)
        self.go(address)

    def js(self, expression):
        script = f"(async () => JSON.stringify(await ({expression})) ?? 'null')()"
        target = {"context": self.context}
        done = self.firefox.call(
            "script.evaluate", expression=script, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def _go(self, address):
        self._call("browsingContext.navigate", url=address, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", wait="complete")
        self.settle()

    def download(self, selector):
        self.tap(selector)
        for _ in range(PATIENCE_SECONDS * 20):
            for path in self.firefox.downloads.glob("*.jsonl"):
                if content := path.read_bytes():
                    path.unlink()
                    return path.name, content
            time.sleep(0.05)
        raise AssertionError("nothing was downloaded")

    def close(self):
        """Gives the page's errors, and its requests to other places."""
        self.firefox.call("browser.removeUserContext", userContext=self.user)
        events, self.firefox.events = [it["params"] for it in self.firefox.events], []
        asked = (it["request"]["url"] for it in events if "request" in it and it["context"])
        return [
            *(it["text"] for it in events if it.get("level") == "error"),
            *(url for url in asked if not url.startswith((self.address, "data:", "blob:"))),
        ]

    def _call(self, method, **params):
        return self.firefox.call(method, context=self.context, **params)

    def _touch(self, x, y):
        steps = [
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}}
        self._call("input.performActions", actions=[finger | {"actions": steps}])

    def _press(self, key):
        steps = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._call(
            "input.performActions", actions=[{"type": "key", "id": "keys", "actions": steps}]
        )
