// Values kept in the browser under one prefix. What it will not store is held until the tab closes.

class Shelf {
  // The text of each value that is not in the browser's storage, by its key.
  #unstored = new Map();

  constructor(prefix) {
    this.prefix = prefix;
  }

  get isFailing() {
    return this.#unstored.size > 0;
  }

  // It reads the storage each time, since another tab may have written to it.
  values(folder) {
    const found = [];
    for (const [key, text] of new Map([...this.#stored(), ...this.#unstored])) {
      try {
        if (key.startsWith(this.prefix + folder)) found.push(JSON.parse(text));
      } catch {
        // One damaged value must not hide the others.
      }
    }
    return found;
  }

  put(name, value) {
    this.#unstored.set(this.prefix + name, JSON.stringify(value));
    try {
      for (const [key, text] of this.#unstored) {
        localStorage.setItem(key, text);
        this.#unstored.delete(key);
      }
    } catch {
      // The storage is full or forbidden. The next value tries again.
    }
  }

  #stored() {
    try {
      return Object.entries(localStorage);
    } catch {
      return [];
    }
  }
}
