apiVersion: v2
name: greeter
description: A web server that says where it runs
version: 1.0.0
appVersion: "1.27"
