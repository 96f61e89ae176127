plugin: halfway
