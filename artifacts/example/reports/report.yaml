apiVersion: scans.example.com/v1
kind: Report
metadata:
  name: nightly
image: shop:1.4
findings: none
