// What the tests of the page do in it, as a user would.
const text = (selector) => document.querySelector(selector).textContent;
const count = (selector) => document.querySelectorAll(selector).length;
const click = (selector) =>
  document.querySelector(selector).dispatchEvent(new MouseEvent("click", { bubbles: true }));
const isShown = (selector) => document.querySelector(selector).offsetParent !== null;

/** An event on the timeline, at a share of its time axis and in one of its rows. */
function point(type, share, row, more = {}) {
  const canvas = document.querySelector("#spans");
  const box = canvas.getBoundingClientRect();
  const Event = type === "wheel" ? WheelEvent : MouseEvent;
  const [clientX, clientY] = [box.left + 130 + share * (box.width - 130), box.top + 14 + 20 * row];
  canvas.dispatchEvent(new Event(type, { bubbles: true, clientX, clientY, ...more }));
}

/** The range that the timeline shows, in whole milliseconds, since a pointer is at a whole pixel. */
const range = () => text("#shown-range").replace(/[\d.]+/g, Math.round);
const picture = () => document.querySelector("#spans").toDataURL();

/** Replaces the page with what `steps` return, and with any error that it met. */
function report(steps) {
  addEventListener("load", () => {
    let results = [];
    try {
      results = steps();
    } catch (error) {
      faults.push(error.stack);
    }
    document.documentElement.textContent = `RESULT ${[...faults, ...results].join("|")} END`;
  });
}
