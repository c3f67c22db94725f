// Carries Gamemaster's messages between a page's local storage and the Plywood player that served this script.
(() => {
  const name = NAME;
  const player = new URL("/", document.currentScript?.src || "http://127.0.0.1:9147/");
  let last = localStorage.getItem(name);

  async function forward(message) {
    const response = await fetch(player, { method: "POST", body: message });
    const reply = await response.text();
    if (!response.ok) throw new Error(reply);
    const manager = /^message\([^,]*,[^,]*,([^,]*),/.exec(reply)?.[1];
    if (!manager) return;
    localStorage.setItem(manager, reply);
    // The browser tells only other pages of a change, and the manager may be on this one.
    dispatchEvent(new StorageEvent("storage", { key: manager, newValue: reply, storageArea: localStorage }));
  }

  // Messages reach the player in the order in which they were sent.
  let queue = Promise.resolve();

  function take(message) {
    if (message === last || message === null) return;
    last = message;
    const deliver = () => forward(message).catch((error) => console.error(`${name}: ${error.message}`));
    // Ending a match must not wait for a move that is being thought about.
    queue = /^message\([^,]*,[^,]*,[^,]*,abort\(/.test(message) ? deliver() : queue.then(deliver);
  }

  addEventListener("storage", (event) => event.key === name && take(event.newValue));
  setInterval(() => take(localStorage.getItem(name)), 10);
})();
