/** What the windows of both application frameworks share: placing, stacking and dragging. */

let topmost = 100;

export function raise(element) {
  element.style.zIndex = ++topmost;
}

/** Size a window and keep it on the screen. Without `left` or `top` it is centred. */
export function place(element, position) {
  for (const side of ["width", "height"]) {
    element.style[side] = typeof position[side] === "number" ? `${position[side]}px` : "";
  }
  const within = (wanted, room) => Math.max(0, Math.min(wanted ?? room / 2, room));
  position.left = within(position.left, innerWidth - element.offsetWidth);
  position.top = within(position.top, innerHeight - element.offsetHeight);
  Object.assign(element.style, { left: `${position.left}px`, top: `${position.top}px` });
}

export function makeDraggable(app, element) {
  const header = element.querySelector(".window-header");
  element.addEventListener("pointerdown", () => raise(element));
  header.addEventListener("pointerdown", (down) => {
    if (down.target.closest("button, a")) return;
    const { left, top } = app.position;
    header.setPointerCapture(down.pointerId);
    header.onpointermove = ({ x, y }) => app.setPosition({ left: left + x - down.x, top: top + y - down.y });
  });
  header.addEventListener("lostpointercapture", () => {
    header.onpointermove = null;
  });
}
