// A drawn clip without end, so that the page has something to show at once: a balloon over a town.

const [WIDTH, HEIGHT] = [640, 384];
const FRAME_RATE = 24;
const SPEED = 6; // Pixels per frame at which the town passes.
const PLOT = 80; // The width of a house with its garden.
const STREET = 330; // The row on which the houses stand.
const WALLS = ["#e8765a", "#f2c14e", "#f4ead5", "#5b9aa0", "#c98bb9"];

export function sampleSource() {
  return { name: "A drawn sample", pictures };
}

async function* pictures() {
  const pen = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { willReadFrequently: true });
  for (let time = 0; ; time++) {
    drawSky(pen, 0.5 * SPEED * time);
    drawTown(pen, SPEED * time);
    drawBalloon(pen, 320 + 150 * Math.sin(time / 35), 85 + 20 * Math.sin(time / 20));
    yield { picture: pen.canvas, aspect: WIDTH / HEIGHT, seconds: 1 / FRAME_RATE, missed: 0 };
  }
}

function drawSky(pen, travelled) {
  const sky = pen.createLinearGradient(0, 0, 0, STREET);
  sky.addColorStop(0, "#3d8fd9");
  sky.addColorStop(1, "#d8efff");
  box(pen, sky, 0, 0, WIDTH, HEIGHT);
  for (const [number, x] of inView(travelled, 3 * PLOT)) {
    const y = 30 + 90 * scatter(number);
    for (const side of [-1, 0, 1]) oval(pen, "#f4faff", x + 26 * side, y + 7 * side ** 2, 28, 15);
  }
}

function drawTown(pen, travelled) {
  for (const [number, x] of inView(travelled, 2 * PLOT)) {
    oval(pen, number % 2 ? "#6fae6a" : "#5a9c62", x, STREET, 150, 110 + 50 * scatter(number));
  }
  box(pen, "#444b57", 0, STREET, WIDTH, HEIGHT - STREET);
  for (const [number, x] of inView(travelled, PLOT)) {
    box(pen, "#f4ead5", x, STREET + 26, PLOT / 2, 5);
    if (scatter(number + 0.5) < 0.25) drawTree(pen, x + PLOT / 2);
    else drawHouse(pen, x, 2 + Math.floor(3 * scatter(number)), WALLS.at(number % WALLS.length));
  }
}

function drawHouse(pen, x, floors, colour) {
  const [floorHeight, width] = [28, 66];
  const top = STREET - floors * floorHeight;
  box(pen, colour, x, top, width, STREET - top);
  pen.fillStyle = "#7a3b32";
  pen.fill(new Path2D(`M ${x - 5} ${top} h ${width + 10} l ${-width / 2 - 5} -26 z`));
  for (let floor = 0; floor < floors; floor++) {
    for (const left of [8, 27, 46])
      box(pen, "#27384d", x + left, top + floor * floorHeight + 7, 12, 15);
  }
}

function drawTree(pen, x) {
  box(pen, "#5c4030", x - 10, STREET - 40, 8, 40);
  oval(pen, "#2c6b45", x - 6, STREET - 62, 27, 36);
}

function drawBalloon(pen, x, y) {
  box(pen, "#5c4030", x - 8, y + 50, 16, 12);
  for (const side of [-8, 6]) box(pen, "#5c4030", x + side, y + 36, 2, 16);
  for (const [colour, width] of [
    ["#e63946", 36],
    ["#fff3d6", 25],
    ["#e63946", 11],
  ]) {
    oval(pen, colour, x, y, width, 42);
  }
}

/** The number and the place of each thing in an endless row that is in view or near it. */
function* inView(travelled, spacing) {
  const first = Math.floor(travelled / spacing) - 1;
  for (let number = first; number < first + WIDTH / spacing + 3; number++) {
    yield [number, number * spacing - travelled];
  }
}

/** Looks random in [0, 1), but is always the same for one `number`. */
function scatter(number) {
  return Math.abs(10_000 * Math.sin(number + 1)) % 1;
}

function box(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

function oval(pen, colour, x, y, radiusX, radiusY) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  pen.fill();
}
