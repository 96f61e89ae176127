{a: top, t: top}
