// Draws boxes, bars and text on a canvas, in a theme's colours. A colour is a name of the theme's, or a CSS colour.

const MOST_WIDTHS = 50000;

class Pen {
  #widths = new Map();

  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
  }

  use(style, colours) {
    Object.assign(this, { style, colours });
    return this;
  }

  clear(width, height, density = devicePixelRatio) {
    const { canvas, context } = this;
    const [across, down] = [width, height].map((length) => Math.round(length * density));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    context.setTransform(density, 0, 0, density, 0, 0);
    context.clearRect(0, 0, width, height);
    context.textBaseline = "middle";
  }

  within(x, y, width, height, paint) {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    paint();
    context.restore();
  }

  box(colour, x, y, width, height, opacity = 1) {
    Object.assign(this.context, { fillStyle: this.colours[colour] ?? colour, globalAlpha: opacity });
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  // `trace` adds lines to the context's path.
  stroke(colour, lineWidth, dashes, trace, opacity = 1) {
    const { context } = this;
    context.beginPath();
    trace(context);
    Object.assign(context, { strokeStyle: this.colours[colour] ?? colour, lineWidth, globalAlpha: opacity });
    context.setLineDash(dashes);
    context.stroke();
    context.globalAlpha = 1;
  }

  shape(look, ownColour, x, y, width, height, strength = 1) {
    const { context } = this;
    const colourOf = (name) => this.colours[name] ?? ownColour;
    const radius = width > 5 && look.thickness > 0.5 && look.thickness < 1 ? 2 : 0;
    const outline = () => context.roundRect(x, y, width, height, radius);
    if (look.fill && radius) {
      Object.assign(context, { fillStyle: colourOf(look.fill), globalAlpha: look.opacity * strength });
      context.beginPath();
      outline();
      context.fill();
      context.globalAlpha = 1;
    } else if (look.fill) {
      this.box(colourOf(look.fill), x, y, width, height, look.opacity * strength); // far quicker than a path
    }
    if (look.hatched) this.#hatch(x, y, width, height, strength);
    if (look.stroke) {
      const lineWidth = look.dashed || look.hatched ? 1 : 1.6;
      this.stroke(colourOf(look.stroke), lineWidth, look.dashed ? [2.5, 2] : [], outline, strength);
    }
  }

  width(text, font) {
    const key = font + text;
    if (!this.#widths.has(key)) {
      if (this.#widths.size > MOST_WIDTHS) this.#widths.clear();
      this.context.font = `${font} ${this.style.font}`;
      this.#widths.set(key, this.context.measureText(text).width);
    }
    return this.#widths.get(key);
  }

  // A text that is too wide for its room loses its middle, since names tend to differ at their ends.
  text(text, x, y, font, colour, align = "left", room = Infinity) {
    if (!text || room <= 0) return;
    let short = text;
    let keep = Math.min(text.length, Math.ceil(room / 2));
    while (keep > 0 && this.width(short, font) > room) {
      keep -= 1;
      short = `${text.slice(0, keep >> 1)}\u2026${text.slice(text.length - ((keep + 1) >> 1))}`;
    }
    const fillStyle = this.colours[colour];
    Object.assign(this.context, { font: `${font} ${this.style.font}`, fillStyle, textAlign: align });
    this.context.fillText(short, x, y + 0.5);
  }

  #hatch(x, y, width, height, strength) {
    const { spacing, opacity } = this.style.hatch;
    const trace = (context) => {
      for (let offset = spacing; offset < width + height; offset += spacing) {
        const [low, high] = [Math.min(offset, height), Math.max(0, offset - width)];
        context.moveTo(x + offset - low, y + low);
        context.lineTo(x + offset - high, y + high);
      }
    };
    this.stroke("muted", 1, [], trace, opacity * strength);
  }
}
