cache: {enabled: false}
