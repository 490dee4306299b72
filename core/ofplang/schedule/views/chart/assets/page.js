{
  const element = document.getElementById("chart");
  const data = JSON.parse(document.getElementById("plan").textContent);
  const { view, theme } = element.dataset;
  window.ofpChart = OfpChart.mount(element, data, { view, theme, address: true });
}
