// Words only ever enter the page as textContent.
const add = (parent, tag, text = "", more = {}) =>
  parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, ...more }));
