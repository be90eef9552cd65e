size: 1
service: {port: 6379}
