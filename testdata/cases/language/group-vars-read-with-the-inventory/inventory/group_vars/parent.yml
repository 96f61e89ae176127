rank: parent file
other: parent file
