from: included
