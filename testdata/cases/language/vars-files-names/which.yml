which: included
