<?xml version="1.0"?>
<level>
  <backdrop>cave.png</backdrop>
</level>