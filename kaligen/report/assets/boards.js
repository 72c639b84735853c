// A small board grows in its place when it is pressed, and shrinks when it is pressed again.
for (const button of document.querySelectorAll(".boards button")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
    button.parentNode.scrollIntoView({ block: "nearest" });
  });
}
