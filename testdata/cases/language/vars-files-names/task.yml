from: task
