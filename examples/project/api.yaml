User:
  id: integer
  name: string
