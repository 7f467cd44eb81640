// Each figure's slider chooses among its frames, and its button plays them in a loop.
for (const figure of document.querySelectorAll("figure")) {
  const [image, button, slider, caption] = figure.querySelectorAll("img, button, input, output");
  const times = figure.dataset.times.split(" ");
  let timer = null;

  const show = () => {
    const frame = slider.valueAsNumber;
    image.src = `${figure.dataset.name}_${String(frame).padStart(6, "0")}.png`;
    caption.textContent = `${frame + 1} of ${times.length}, t = ${times[frame]}`;
  };
  const advance = () => {
    if (image.complete) {
      slider.value = (slider.valueAsNumber + 1) % times.length;
      show();
    }
  };

  slider.addEventListener("input", show);
  button.addEventListener("click", () => {
    clearInterval(timer);
    timer = timer ? null : setInterval(advance, 1000 / figure.dataset.rate);
    button.textContent = timer ? "Pause" : "Play";
  });
  show();
}
