// What a reader would stumble over on the open page. Returns a list of faults in words.
() => {
  const SMALLEST = 9.5, faults = [];
  for (const each of document.querySelectorAll("details")) each.open = true;
  for (const each of [document.documentElement, ...document.querySelectorAll(".scroll")]) {
    if (each.scrollWidth > each.clientWidth + 1) faults.push(`scrolls: ${each.innerText.slice(0, 60)}`);
  }
  const corners = (text) => {
    const { x, y, width, height } = text.getBBox(), [top, bottom] = [y + 0.15 * height, y + 0.9 * height];
    const points = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]];
    return points.map((point) => new DOMPoint(...point).matrixTransform(text.getScreenCTM()));
  };
  // Two convex shapes are apart if one has a side with all of the other beyond it.
  const isBeyond = (one, other) => one.some((from, side) => {
    const to = one[(side + 1) % 4];
    return other.every((p) => (to.x - from.x) * (p.y - from.y) <= (to.y - from.y) * (p.x - from.x));
  });
  for (const panel of document.querySelectorAll(".panels svg[viewBox]")) {
    const texts = [...panel.querySelectorAll("text")].filter((text) => text.textContent.trim());
    const shapes = texts.map(corners), box = panel.getBoundingClientRect();
    const where = panel.closest("figure").querySelector("figcaption").textContent.slice(0, 40);
    texts.forEach((text, at) => {
      const fault = (what) => faults.push(`${where}: "${text.textContent}" ${what}`);
      const { a, b } = text.getScreenCTM();
      if (parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < SMALLEST) fault("is too small");
      if (shapes[at].some((p) => p.x < box.left - 2 || p.x > box.right + 2 || p.y < box.top - 2 || p.y > box.bottom + 2)) {
        fault("leaves its panel");
      }
      shapes.slice(0, at).forEach((shape, other) => {
        if (!isBeyond(shape, shapes[at]) && !isBeyond(shapes[at], shape)) fault(`covers "${texts[other].textContent}"`);
      });
    });
  }
  return faults;
}
