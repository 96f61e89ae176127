- include_role:
    name: "role4"
    allow_duplicates: false
