from: fact
