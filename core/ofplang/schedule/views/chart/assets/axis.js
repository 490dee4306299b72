// Times in words, and the marks of the axis, as in Python's `axis.py`.
// Clock times come from the plan's own offsets and are read as UTC, so the browser's zone plays no part.

const DAY = 86400000;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

function durationText(clock, ticks) {
  const words = [];
  for (const [size, suffix] of clock.parts) {
    if (ticks && (words.length || ticks >= size)) words.push(Math.floor(ticks / size) + suffix);
    ticks %= size;
  }
  return words.join(" ") || "0";
}

function periodAt(clock, time) {
  return clock.periods.findLast(({ start }) => start <= time) ?? clock.periods[0];
}

// What the wall clock shows, in milliseconds since it showed the start of 1970.
function shownAt(clock, time) {
  return periodAt(clock, time).zero + time * clock.tick;
}

function dayText(shown) {
  const date = new Date(shown);
  return `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

function timeOfDayText(shown) {
  return new Date(shown).toISOString().slice(11, shown % 1000 ? 23 : shown % 60000 ? 19 : 16);
}

function timeText(clock, time) {
  if (!clock.periods.length) return durationText(clock, time);
  const shown = shownAt(clock, time);
  const showing = clock.periods.filter((period) => periodAt(clock, (shown - period.zero) / clock.tick) === period);
  const text = `${dayText(shown)} ${timeOfDayText(shown)}`;
  return showing.length > 1 ? `${text} ${periodAt(clock, time).name}` : text;
}

function axisCaption(clock, from) {
  return clock.periods.length ? dayText(shownAt(clock, from)) : clock.caption;
}

function axisMarks(clock, from, to, step) {
  const marks = [];
  if (!clock.periods.length) {
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
      marks.push({ time, label: durationText(clock, time) });
    }
    return marks;
  }
  const stride = step * clock.tick;
  clock.periods.forEach(({ start, zero }, index) => {
    const end = clock.periods[index + 1]?.start ?? Infinity;
    for (let shown = Math.ceil((zero + Math.max(start, from) * clock.tick) / stride) * stride; ; shown += stride) {
      const time = (shown - zero) / clock.tick;
      if (time >= end || time > to) break;
      // Around a change of the clocks, two round times may lie too close for their labels.
      if (marks.length && time - marks.at(-1).time <= step / 2) continue;
      const isDay = shown % DAY === 0;
      marks.push({ time, label: isDay ? dayText(shown) : timeOfDayText(shown), isDay });
    }
  });
  return marks;
}
