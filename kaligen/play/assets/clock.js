// The seconds for which each game has been on the screen. They outlast a reload of the tab.

const clock = (() => {
  const KEY = "kali-clocks";
  let spent = {}, running = null, since = null;

  function remembering(action) {
    try {
      action();
    } catch {
      // Without storage, a reload loses only the time since the last action.
    }
  }

  function tick() {
    const now = performance.now();
    if (running && since !== null) spent[running] += (now - since) / 1000;
    since = document.hidden ? null : now;
  }

  remembering(() => (spent = { ...JSON.parse(sessionStorage.getItem(KEY)) }));
  document.addEventListener("visibilitychange", () => {
    tick();
    remembering(() => sessionStorage.setItem(KEY, JSON.stringify(spent)));
  });

  return {
    follow({ id, time }) {
      tick();
      running = id;
      spent[id] = Math.max(spent[id] ?? 0, time);
    },
    read() {
      tick();
      return Math.round(spent[running] * 100) / 100;
    },
  };
})();
