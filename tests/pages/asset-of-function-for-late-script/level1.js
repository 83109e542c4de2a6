spawnBoss();
