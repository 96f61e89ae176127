{a: sub, s: sub}
