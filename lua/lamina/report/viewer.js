// Runs each viewer of a report. viewer.lua writes the markup, and viewer_data.lua the bytes.

const PLOT = { left: 58, right: 430, top: 10, bottom: 278 };
const CLIPPED = 0.001; // the share of pixels beyond each end of the colour scale
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function format(value, decimals) {
  return Number.isFinite(value) ? value.toFixed(clamp(decimals, 0, 20)).replace("-", "−") : "–";
}

/** The decimals that tell apart values one step from each other. */
const decimalsFor = (step) => Math.ceil(-Math.log10(step) - 1e-9);

function addShape(parent, tag, attributes, text = "") {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  parent.append(shape);
}

/** The values' range without a share at each end. It always has some width. */
function extent(values, share = 0) {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  const skipped = Math.floor(share * sorted.length);
  const [low, high] = [sorted.at(skipped) ?? 0, sorted.at(-1 - skipped) ?? 0];
  return high > low ? [low, high] : [low - 0.5, high + 0.5];
}

/** Maps the values' range onto from..to, with ticks at round numbers. */
function axis(values, from, to) {
  const [low, high] = extent(values);
  const decade = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = [1, 2, 5, 10].find((factor) => (high - low) / (factor * decade) <= 7) * decade;
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return {
    place: (value) => from + ((value - low) / (high - low)) * (to - from),
    ticks: Array.from({ length }, (_, i) => (first + i) * step),
    decimals: decimalsFor(step),
  };
}

function paint(canvas, width, values, colours, [low, high]) {
  const picture = new ImageData(width, values.length / width);
  const pixels = new DataView(picture.data.buffer);
  values.forEach((value, i) => {
    const level = Math.round(clamp((value - low) / (high - low), 0, 1) * (colours.length - 1));
    if (!Number.isNaN(value)) pixels.setUint32(4 * i, (colours[level] << 8) | 255);
  });
  Object.assign(canvas, { width, height: picture.height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

/** Functions of a frame and a pixel, which read the packed bytes. */
function unpack(data, base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i));
  const pixels = data.rows * data.columns;
  const maps = new Float32Array(bytes.buffer, 0, data.reference === undefined ? 0 : 2 * pixels);
  const codes = bytes.subarray(maps.byteLength);
  const contrast = (frame, pixel) => {
    const code = codes[frame * pixels + pixel];
    return code ? data.frames[frame].low + (code - 1) * data.frames[frame].step : NaN;
  };
  const reference = (frame, pixel) =>
    maps.length ? maps[pixels + pixel] + maps[pixel] * data.frames[frame].level : 0;
  const raw = (frame, pixel) => reference(frame, pixel) + contrast(frame, pixel);
  return { raw, contrast, reference };
}

class Viewer {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.data = JSON.parse(this.find('[type="application/json"]').textContent);
    this.read = unpack(this.data, this.find('[type="application/octet-stream"]').textContent);
    this.compares = this.data.reference !== undefined;
    this.stage = this.find(".stage");
    Object.assign(this.named("frame"), {
      max: this.data.frames.length - 1,
      value: this.data.opening,
    });
    this.named("contrast").parentNode.hidden = !this.compares;
    this.named("outlines").parentNode.hidden = this.data.outlines.length === 0;
    this.layOut();
    root.addEventListener("input", () => this.drawFrame());
    this.stage.addEventListener("pointermove", (event) => this.point(event));
    this.stage.addEventListener("pointerdown", (event) => this.point(event));
    this.stage.addEventListener("keydown", (event) => this.step(event));
    this.probe(...this.firstPlace());
    this.drawFrame();
  }

  named(name) {
    return this.find(`[name="${name}"]`);
  }

  get frame() {
    return this.named("frame").valueAsNumber;
  }

  get mode() {
    return this.named("contrast").checked ? "contrast" : "raw";
  }

  quantity(value, decimals) {
    return `${format(value, decimals)} ${this.data.unit}`.trim();
  }

  /** The overlay counts the sequence's own pixels, whatever the binning. */
  layOut() {
    const { width, height, rows, columns, bin, outlines } = this.data;
    const size = Math.max(width, height) / 36;
    this.stage.style.aspectRatio = `${width} / ${height}`;
    this.stage.style.maxWidth = `${(30 * width) / height}rem`;
    this.find(".stage canvas").style.width = `${(100 * columns * bin) / width}%`;
    this.find(".stage canvas").style.height = `${(100 * rows * bin) / height}%`;
    this.find(".stage svg").setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
    this.find(".probe").setAttribute("r", size / 3);
    for (const { points, label } of outlines) {
      const x = Math.min(extent(points.map(([column]) => column))[1], width - 1.5 * size);
      const y = Math.max(extent(points.map(([, row]) => row))[0], size);
      addShape(this.find(".outlines"), "polygon", { points: points.join(" ") });
      addShape(this.find(".outlines"), "text", { x, y, "font-size": size }, label);
    }
  }

  /** The middle of the first outline, or else of the picture. */
  firstPlace() {
    const { width, height, outlines } = this.data;
    const points = outlines[0]?.points ?? [[width / 2, height / 2]];
    return [0, 1].map((i) => points.reduce((sum, point) => sum + point[i], 0) / points.length);
  }

  point({ clientX, clientY }) {
    const box = this.stage.getBoundingClientRect();
    this.probe(
      ((clientX - box.left) / box.width) * this.data.width,
      ((clientY - box.top) / box.height) * this.data.height,
    );
  }

  step(event) {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [across, down] = ARROWS[event.key];
    const stride = this.data.bin * (event.shiftKey ? 10 : 1);
    this.probe(this.column + across * stride, this.row + down * stride);
  }

  probe(x, y) {
    const { width, height, columns, bin, pixel } = this.data;
    this.column = clamp(Math.floor(x), 0, width - 1);
    this.row = clamp(Math.floor(y), 0, height - 1);
    this.pixel = Math.floor(this.row / bin) * columns + Math.floor(this.column / bin);
    this.find(".probe").setAttribute("cx", this.column);
    this.find(".probe").setAttribute("cy", this.row);
    const mm = (index) => `${format((index + 0.5) * pixel, decimalsFor(pixel))} mm`;
    const position = pixel ? ` (x ${mm(this.column)}, y ${mm(this.row)})` : "";
    this.named("place").value = `Column ${this.column}, row ${this.row}${position}`;
    this.drawCurves();
  }

  drawFrame() {
    const { rows, columns, colours, frames, timed } = this.data;
    const { frame, mode } = this;
    const values = new Float64Array(rows * columns).map((_, pixel) =>
      this.read[mode](frame, pixel),
    );
    const ends = extent(values, CLIPPED);
    const reach = Math.max(-ends[0], ends[1]);
    const [low, high] = mode === "contrast" ? [-reach, reach] : ends;
    paint(this.find(".stage canvas"), columns, values, colours[mode], [low, high]);
    const levels = [...colours[mode].keys()];
    paint(this.find(".scale canvas"), levels.length, levels, colours[mode], extent(levels));
    this.named("low").value = this.quantity(low, decimalsFor((high - low) / 20));
    this.named("high").value = this.quantity(high, decimalsFor((high - low) / 20));
    const time = Number(frames[frame].time.toPrecision(5));
    this.named("time").value = timed ? `${time} s` : `Frame ${frames[frame].time}`;
    this.named("frame").ariaValueText = this.named("time").value;
    this.stage.classList.toggle("contrast", mode === "contrast");
    this.find(".outlines").style.display = this.named("outlines").checked ? "" : "none";
    this.drawCurves();
  }

  drawCurves() {
    const { frames, reference } = this.data;
    const curve = (read) => frames.map((_, frame) => read(frame, this.pixel));
    const curves = { value: curve(this.read[this.mode]) };
    if (this.compares)
      curves.reference = curve(this.mode === "raw" ? this.read.reference : () => 0);
    const times = frames.map(({ time }) => time);
    const x = axis(times, PLOT.left, PLOT.right);
    const y = axis(Object.values(curves).flat(), PLOT.bottom, PLOT.top);
    const chart = this.drawAxes(x, y);
    const now = x.place(times[this.frame]);
    addShape(chart, "polyline", { class: "now", points: [now, PLOT.top, now, PLOT.bottom] });
    for (const [name, values] of Object.entries(curves)) {
      const points = values.map((value, i) => [x.place(times[i]), y.place(value)]);
      addShape(chart, "polyline", {
        class: name,
        points: points.filter(([, v]) => !Number.isNaN(v)),
      });
      const key = name === "value" ? "━━ This pixel" : `╍╍ ${reference}`;
      const decimals = Math.max(y.decimals + 2, 0);
      this.named(name).value = `${key}: ${this.quantity(values[this.frame], decimals)}`;
    }
  }

  drawAxes(x, y) {
    const { label, unit, timed } = this.data;
    const { left, right, top, bottom } = PLOT;
    const chart = this.find(".chart");
    const write = (text, anchor, place) =>
      addShape(chart, "text", { "text-anchor": anchor, ...place }, text);
    chart.replaceChildren();
    for (const tick of x.ticks) {
      addShape(chart, "polyline", { points: [x.place(tick), top, x.place(tick), bottom] });
      write(format(tick, x.decimals), "middle", { x: x.place(tick), y: bottom + 16 });
    }
    for (const tick of y.ticks) {
      addShape(chart, "polyline", { points: [left, y.place(tick), right, y.place(tick)] });
      write(format(tick, y.decimals), "end", { x: left - 6, y: y.place(tick) + 4 });
    }
    const name = this.mode === "raw" ? label : "Contrast";
    write(timed ? "Time (s)" : "Frame", "middle", { x: (left + right) / 2, y: bottom + 36 });
    write(unit ? `${name} (${unit})` : name, "middle", {
      transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`,
    });
    return chart;
  }
}

for (const root of document.querySelectorAll(".viewer")) new Viewer(root);
