- include_tasks:
    file: "part9.yml"
